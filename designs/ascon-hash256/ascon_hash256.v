// Ascon-Hash256 (NIST SP 800-232), with ROUNDS of the permutation's twelve rounds a cycle.
//
// The last step of a permutation also adds the next block. On a bus of 64 bits that comes straight
// from the input. On a narrower one it is gathered meanwhile. A message starts with a permutation
// of the initial value.
//
// With S = 12 / ROUNDS, a message of N blocks keeps the core busy for S * (N + 4) cycles.
`default_nettype none

module ascon_hash256 #(
    parameter ROUNDS = 1,  // 1, 2, 3, 4 or 6
    parameter WIDTH  = 64  // 16, 32 or 64
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] din,
    input  wire             src_ready,  // active low
    output wire             src_read,
    output wire [WIDTH-1:0] dout,
    input  wire             dst_ready,  // active low
    output wire             dst_write,
    output wire             busy
);
  // The standard's word for 12 rounds, a digest of 256 bits and a rate of 8 bytes.
  localparam [63:0]  INITIAL_WORD = 64'h00000801_00cc0002;
  localparam integer BLOCK_WORDS  = 64 / WIDTH;
  localparam integer PIECE_BITS   = BLOCK_WORDS / 2;  // of a word's index within a block

  wire [63:0]           block, squeezed;
  wire                  block_valid, block_is_last, block_ready;
  wire                  clear, advance, last_step;
  wire [PIECE_BITS+1:0] digest_index;

  wire        unused_index = ^digest_index;
  wire        unused_word_index, unused_last_word, unused_first_block, unused_last_segment;
  wire [3:0]  unused_step;
  wire [31:0] unused_last_length;

  generate
    if (WIDTH == 64) begin : whole_blocks
      fifo_input #(.WIDTH(64), .BLOCK_WORDS(1), .INDEX_BITS(1)) source (
          .clk(clk), .rst(rst), .din(din), .src_ready(src_ready), .src_read(src_read),
          .header_ready(1'b1), .word_ready(block_ready), .word_valid(block_valid),
          .word_index(unused_word_index), .last_word(unused_last_word), .first_block(unused_first_block),
          .last_block(block_is_last), .last_segment(unused_last_segment), .last_length(unused_last_length)
      );
      assign block = din;
      assign dout  = squeezed;
    end else begin : pieces
      block_input #(.WIDTH(WIDTH), .BLOCK_WORDS(BLOCK_WORDS), .INDEX_BITS(PIECE_BITS)) source (
          .clk(clk), .rst(rst), .din(din), .src_ready(src_ready), .src_read(src_read),
          .block(block), .block_valid(block_valid), .block_ready(block_ready), .block_is_last(block_is_last)
      );
      wire [PIECE_BITS-1:0] from_bottom = ~digest_index[PIECE_BITS-1:0];
      assign dout = squeezed[WIDTH*from_bottom +: WIDTH];
    end
  endgenerate

  sponge_sequencer #(
      .STEPS(12 / ROUNDS), .SQUEEZES(4), .SQUEEZE_WORDS(BLOCK_WORDS), .INDEX_BITS(PIECE_BITS + 2)
  ) sequencer (
      .clk(clk), .rst(rst), .block_valid(block_valid), .block_is_last(block_is_last),
      .block_ready(block_ready), .clear(clear), .advance(advance), .step(unused_step), .last_step(last_step),
      .dst_ready(dst_ready), .dst_write(dst_write), .digest_index(digest_index)
  );

  // The bus has a word's first byte on top, and Ascon has it at the bottom.
  function [63:0] reverse_bytes(input [63:0] bytes);
    integer i;
    for (i = 0; i < 8; i = i + 1) reverse_bytes[8*i +: 8] = bytes[8*(7-i) +: 8];
  endfunction

  reg [319:0] state_q;
  reg [3:0]   number_q;  // of the step's first round

  // The state before each round, and after the last.
  wire [320*(ROUNDS+1)-1:0] states;
  assign states[319:0] = state_q;

  genvar r;
  generate
    for (r = 0; r < ROUNDS; r = r + 1) begin : rounds
      ascon_round #(.OFFSET(r)) round (
          .state(states[320*r +: 320]), .first_number(number_q), .next(states[320*(r+1) +: 320])
      );
    end
  endgenerate

  wire [63:0] absorbed = block_ready ? reverse_bytes(block) : 64'd0;

  // With `clear` inside the enable, standard cells need a gate less for each bit.
  always @(posedge clk) begin
    if (clear || advance) begin
      state_q  <= clear ? {INITIAL_WORD, 256'd0} : states[320*ROUNDS +: 320] ^ {absorbed, 256'd0};
      number_q <= clear || last_step ? 4'd0 : number_q + ROUNDS[3:0];
    end
  end

  assign squeezed = reverse_bytes(state_q[319:256]);
  assign busy     = advance;
endmodule

`default_nettype wire
