// Control of a sponge whose digest takes several squeezes, with a permutation between them.
//
// A pass of the permutation takes STEPS steps. While the core absorbs, a pass's last step also adds
// the next block, and waits if that is not there yet. The pass after the last block is followed by
// the first squeeze. The next pass starts in the cycle after a squeeze's last word is written.
// After the digest or a reset, `clear` is high until a block is there.
//
// `advance` and `block_ready` reach the whole state, so each is a register, and is decided a cycle early.
// That is safe because a block, once valid, stays so until it is taken.
//
// A message starts at FIRST_STEP, and its N blocks take STEPS * (N + SQUEEZES) - FIRST_STEP steps.
`default_nettype none

module sponge_sequencer #(
    parameter STEPS         = 12,  // at least 2
    parameter FIRST_STEP    = 0,
    parameter SQUEEZES      = 4,
    parameter SQUEEZE_WORDS = 1,   // a power of two
    parameter INDEX_BITS    = 2    // enough for all the digest's words
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire                  block_valid,
    input  wire                  block_is_last,
    output wire                  block_ready,  // high in each step that adds a block

    output wire                  clear,        // never high together with `advance`
    output wire                  advance,      // the core performs a step in this cycle
    output wire [3:0]            step,
    output wire                  last_step,

    input  wire                  dst_ready,    // active low
    output wire                  dst_write,
    output wire [INDEX_BITS-1:0] digest_index
);
  localparam integer LAST_STEP     = STEPS - 1;
  localparam integer LAST_WORD     = SQUEEZE_WORDS - 1;
  localparam         OPENS_AT_LAST = FIRST_STEP == LAST_STEP;

  reg       clear_q, waiting_q, advance_q, writing_q;  // one-hot state
  reg       adding_q;                                  // this step adds a block
  reg [3:0] step_q;
  reg       last_step_q, absorbing_q;
  reg       ends_squeeze_q;  // the word on offer is the last of its squeeze

  wire [INDEX_BITS-1:0] next_index = digest_index + 1'b1;

  wire next_ends    = (next_index & LAST_WORD[INDEX_BITS-1:0]) == LAST_WORD[INDEX_BITS-1:0];
  wire next_is_last = step_q == LAST_STEP[3:0] - 4'd1;
  wire next_absorbs = next_is_last && absorbing_q;
  wire next_writes  = last_step_q && !absorbing_q;

  wire digest_done;
  wire opens       = clear_q && block_valid;
  wire wants_block = waiting_q || (advance_q && next_absorbs);
  wire has_block   = wants_block && block_valid;
  wire goes_on     = advance_q && !next_absorbs && !next_writes;
  wire squeezed    = dst_write && (SQUEEZE_WORDS == 1 || ends_squeeze_q);

  assign block_ready = adding_q;
  assign clear       = clear_q;
  assign advance     = advance_q;
  assign step        = step_q;
  assign last_step   = last_step_q;

  fifo_output #(.DIGEST_WORDS(SQUEEZES * SQUEEZE_WORDS), .INDEX_BITS(INDEX_BITS)) digest_output (
      .clk(clk), .rst(rst), .dst_ready(dst_ready), .dst_write(dst_write),
      .word_valid(writing_q), .word_index(digest_index), .done(digest_done)
  );

  always @(posedge clk) begin
    if (rst || digest_done) begin
      clear_q   <= 1'b1;
      waiting_q <= 1'b0;
      advance_q <= 1'b0;
      writing_q <= 1'b0;
      adding_q  <= 1'b0;
    end else begin
      clear_q   <= clear_q && !opens;
      waiting_q <= wants_block && !block_valid;
      advance_q <= opens || has_block || goes_on || squeezed;
      writing_q <= writing_q ? !squeezed : advance_q && next_writes;
      adding_q  <= has_block || (opens && OPENS_AT_LAST);
    end
  end

  always @(posedge clk) begin
    if (clear_q) begin
      step_q      <= FIRST_STEP[3:0];
      last_step_q <= OPENS_AT_LAST;
      absorbing_q <= 1'b1;
    end else if (advance_q) begin
      step_q      <= last_step_q ? 4'd0 : step_q + 4'd1;
      last_step_q <= next_is_last;
      if (adding_q) absorbing_q <= !block_is_last;
    end

    if (clear_q) ends_squeeze_q <= 1'b0;
    else if (dst_write) ends_squeeze_q <= next_ends;
  end
endmodule

`default_nettype wire
