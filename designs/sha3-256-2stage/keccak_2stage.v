// SHA-3 in a two-stage pipeline of whole rounds that interleaves two messages, after Ioannou,
// Michail and Voyiatzis, "High Performance Pipelined FPGA Implementation of the SHA-3 Hash Algorithm".
//
// The two stages form a ring, and the two streams' states change places in every cycle: stage 1 does
// the even rounds and stage 2 the odd ones. (In the paper they change places every 12 cycles, and
// software holds the state of a message that waits.) A state that waits for a block, or for its digest
// to be written, goes round unchanged, so neither stream ever delays the other. Each stage has one
// two-way multiplexer, as in the paper. Blocks are absorbed on the way into stage 1, and digests are
// written from it, a word every other cycle.
//
// Cycles: 24 a block for each stream, with or without the interface, so 12 in aggregate. N blocks take
// 24 N + 28, or 24 N + 30 with SHA3-224's longer block.
`default_nettype none

module keccak_2stage #(
    parameter DIGEST_BITS = 256  // 224, 256, 384 or 512
) (
    input  wire         clk,
    input  wire         rst,
    input  wire [127:0] din,
    input  wire [1:0]   src_ready,
    output wire [1:0]   src_read,
    output wire [127:0] dout,
    input  wire [1:0]   dst_ready,
    output wire [1:0]   dst_write,
    output wire [1:0]   busy
);
  // The round constant generator also counts the rounds. This is its state after 22 x 7 steps.
  localparam [7:0] LFSR_ROUND_22 = 8'h0b;

  // Control travels round the ring with the state that it belongs to.
  reg          stream1_q;  // the stream in stage 1; the other is in stage 2
  reg [1599:0] state1_q, state2_q;
  reg [7:0]    lfsr1_q, lfsr2_q;
  reg          running1_q, running2_q, last_block1_q, last_block2_q, last_round2_q;
  reg          writing1_q, writing2_q, clearing1_q, clearing2_q;
  reg [1:0]    absorb_q;   // of each stream

  wire [1:0]    in_stage1 = {stream1_q, !stream1_q};
  wire [1:0]    in_stage2 = ~in_stage1;
  wire [3199:0] blocks;
  wire [1:0]    block_valid, block_is_last, done;

  wire continuing = running2_q && !last_round2_q;
  wire finishing  = last_round2_q && last_block2_q;

  // A block is absorbed a cycle after it is found wanted and there, so the many loads hang on a register.
  wire last_round1 = running1_q && lfsr1_q == LFSR_ROUND_22;
  wire idle1       = !running1_q && !writing1_q && !clearing1_q;
  wire wants_block = idle1 || (last_round1 && !last_block1_q);

  genvar s;
  generate
    for (s = 0; s < 2; s = s + 1) begin : stream
      wire [319:0] unused_parity;

      // Headers are read in step with the ring, so a message's cycle count does not depend on its phase.
      keccak_port #(.DIGEST_BITS(DIGEST_BITS)) port (
          .clk(clk), .rst(rst), .din(din[64*s +: 64]), .src_ready(src_ready[s]), .src_read(src_read[s]),
          .dout(dout[64*s +: 64]), .dst_ready(dst_ready[s]), .dst_write(dst_write[s]),
          .header_ready(in_stage2[s]), .block(blocks[1600*s +: 1600]), .block_parity(unused_parity),
          .block_valid(block_valid[s]), .block_is_last(block_is_last[s]), .block_ready(absorb_q[s]),
          .digest_lanes(state1_q[511:0]), .digest_valid(writing1_q && in_stage1[s]), .digest_done(done[s]));

      assign busy[s] = in_stage1[s] ? running1_q : running2_q;
    end
  endgenerate

  wire [1599:0] round1, round2;
  wire [7:0]    next_lfsr1, next_lfsr2;
  wire [1599:0] block = (absorb_q[0] ? blocks[1599:0] : 1600'd0) | (absorb_q[1] ? blocks[3199:1600] : 1600'd0);

  keccak_round stage1 (
      .state(state1_q), .addend(1600'd0), .addend_parity(320'd0), .lfsr(lfsr1_q),
      .next_state(round1), .next_lfsr(next_lfsr1));
  keccak_round stage2 (
      .state(state2_q), .addend(1600'd0), .addend_parity(320'd0), .lfsr(lfsr2_q),
      .next_state(round2), .next_lfsr(next_lfsr2));

  always @(posedge clk) begin
    if (rst) begin
      stream1_q     <= 1'b1;
      running1_q    <= 1'b0;
      running2_q    <= 1'b0;
      last_round2_q <= 1'b0;
      writing1_q    <= 1'b0;
      writing2_q    <= 1'b0;
      absorb_q      <= 2'b00;
    end else begin
      stream1_q     <= !stream1_q;
      running1_q    <= continuing || |absorb_q;
      running2_q    <= running1_q;
      last_round2_q <= last_round1;
      writing1_q    <= writing2_q || finishing;
      writing2_q    <= writing1_q && ~|done;
      absorb_q      <= wants_block ? block_valid & in_stage1 : 2'b00;
    end
    clearing1_q   <= rst;
    clearing2_q   <= rst || clearing1_q || |done;
    last_block1_q <= continuing ? last_block2_q : |(block_is_last & in_stage2);
    last_block2_q <= last_block1_q;
    lfsr1_q       <= continuing ? next_lfsr2 : 8'd1;
    lfsr2_q       <= next_lfsr1;

    state1_q <= clearing2_q ? 1600'd0 : (running2_q ? round2 : state2_q) ^ block;
    state2_q <= running1_q ? round1 : state1_q;
  end
endmodule

`default_nettype wire
