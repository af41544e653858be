// JH-256, final version: one of the 42 rounds a cycle, with the round constants made on the fly.
//
// The last round of a block also adds that block to the low half of the state, and the next block
// to the high half. The next block loads meanwhile.
//
// The datapath works a cycle behind the sequencer. Its controls each reach hundreds of registers, and a round is
// only three LUTs deep, so the handshakes would limit the clock if they drove those controls directly.
//
// A message of N blocks keeps the core busy for 42 * N + 1 cycles.
`default_nettype none

module jh256 (
    input  wire        clk,
    input  wire        rst,
    input  wire [63:0] din,
    input  wire        src_ready,  // active low
    output wire        src_read,
    output wire [63:0] dout,
    input  wire        dst_ready,  // active low
    output wire        dst_write,
    output wire        busy
);
  // The first 256 bits of the fraction of the square root of 2.
  localparam [255:0] FIRST_CONSTANT =
      256'h6a09e667_f3bcc908_b2fb1366_ea957d3e_3adec175_12775099_da2f590b_0667322a;

  // The state that one round with FIRST_CONSTANT turns into the initial value. A message opens with
  // that round, so its first block is added like any other, and the state needs no multiplexer.
  localparam [1023:0] BEFORE_INITIAL_VALUE = {
    256'hd7ecd41b_97c91660_54c60c5a_7bcc0fc6_bfdbbc21_c743dc7b_c12e0cd2_ef536344,
    256'h0ace36fd_8900bbd4_c7439062_3af759f4_557749a6_d9f0873e_b67c9973_4b5a1148,
    256'h4415e086_45e6c5d3_c1db7d57_bab6027d_b1eb1dfb_8f7352ad_1163c981_f7f9da66,
    256'hc133fcd8_3bfa2737_1b387d53_b0659849_c0a63b5c_af5af91e_12bacaa4_5dde2e10
  };

  wire [511:0] block;
  wire         block_valid, block_ready, block_is_last;
  wire         clear, advance, boundary, unused_opening, unused_closing;
  wire [5:0]   unused_step;
  wire [1:0]   digest_index;
  reg          clear_q, advance_q, add_blocks_q, restart_constant_q, block_taken_q;

  jh_input blocks (
      .clk(clk), .rst(rst), .din(din), .src_ready(src_ready), .src_read(src_read),
      .block(block), .block_valid(block_valid), .block_used(block_taken_q), .block_is_last(block_is_last)
  );

  // The digest waits for the last round.
  wire digest_waits = dst_ready || advance_q;

  block_sequencer #(.STEPS(42), .STEP_BITS(6)) sequencer (
      .clk(clk), .rst(rst), .enable(1'b1),
      .block_valid(block_valid), .block_is_last(block_is_last), .block_ready(block_ready),
      .clear(clear), .advance(advance), .step(unused_step), .boundary(boundary),
      .opening(unused_opening), .closing(unused_closing),
      .dst_ready(digest_waits), .dst_write(dst_write), .digest_index(digest_index)
  );

  always @(posedge clk) begin
    clear_q            <= clear;
    advance_q          <= advance;
    add_blocks_q       <= advance && boundary;
    restart_constant_q <= clear || advance && boundary;
    block_taken_q      <= block_ready && block_valid;
  end

  // A constant's 64 digits, in jh_round's order.
  function [255:0] slice(input [255:0] digits);
    integer i;  // bit i % 4 of digit i / 4, which is in pair i / 8
    for (i = 0; i < 256; i = i + 1) slice[64*(i%4)+32*(i/4%2)+i/8] = digits[i];
  endfunction

  // Bit i of a constant selects the S-box of element i. This takes and gives jh_round's order.
  function [255:0] selectors_of(input [255:0] c);
    integer i;
    for (i = 0; i < 32; i = i + 1) begin
      selectors_of[128+4*i+:4] = {c[224+i], c[96+i], c[192+i], c[64+i]};
      selectors_of[4*i+:4]     = {c[160+i], c[32+i], c[128+i], c[i]};
    end
  endfunction

  localparam [255:0] FIRST_CONSTANT_SLICED = slice(FIRST_CONSTANT);

  reg  [1023:0] state_q;
  reg  [511:0]  block_q;
  reg  [255:0]  constant_q;
  wire [1023:0] round_out;
  wire [255:0]  constant_d;

  jh_round #(.PAIRS(128)) round (
      .state(state_q), .selectors(selectors_of(constant_q)), .next_state(round_out)
  );
  jh_round #(.PAIRS(32)) constant_round (.state(constant_q), .selectors(64'd0), .next_state(constant_d));

  always @(posedge clk) begin
    if (clear_q) state_q <= BEFORE_INITIAL_VALUE;
    else if (advance_q) state_q <= round_out ^ (add_blocks_q ? {block, block_q} : 1024'd0);

    if (clear_q) block_q <= 512'd0;
    else if (add_blocks_q) block_q <= block;

    if (restart_constant_q) constant_q <= FIRST_CONSTANT_SLICED;
    else if (advance_q) constant_q <= constant_d;
  end

  wire [255:0] digest = state_q[255:0];

  assign dout = digest[{~digest_index, 6'd0}+:64];
  assign busy = advance_q;
endmodule

`default_nettype wire
