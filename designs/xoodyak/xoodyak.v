// Xoodyak in hash mode, with a digest of 256 bits: one of Xoodoo's twelve rounds a cycle.
//
// The last round of a permutation also adds the next block, which loads meanwhile. A message opens
// with such a step on a state of zeros and with no constant, which leaves nothing but its first block.
// A byte 01 follows every block. Software puts it in a short last block, and the core adds it to the others.
//
// A message of N blocks keeps the core busy for 12 * (N + 1) + 1 cycles.
`default_nettype none

module xoodyak (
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
  wire         word_valid, word_ready, last_word, last_block, block_valid, block_is_last, block_ready;
  wire         unused_word_index, unused_first_block, unused_last_segment, unused_is_first;
  wire [31:0]  last_length;
  wire [127:0] block;
  wire         clear, advance, last_step;
  wire [3:0]   step;
  wire [1:0]   digest_index;

  fifo_input #(.WIDTH(64), .BLOCK_WORDS(2), .INDEX_BITS(1)) source (
      .clk(clk), .rst(rst), .din(din), .src_ready(src_ready), .src_read(src_read),
      .header_ready(1'b1), .word_ready(word_ready), .word_valid(word_valid), .word_index(unused_word_index),
      .last_word(last_word), .first_block(unused_first_block), .last_block(last_block),
      .last_segment(unused_last_segment), .last_length(last_length)
  );

  block_buffer #(.WIDTH(64), .BLOCK_WORDS(2)) buffer (
      .clk(clk), .rst(rst), .din(din), .word_valid(word_valid), .word_ready(word_ready),
      .last_word(last_word), .first_block(1'b0), .last_block(last_block),
      .block(block), .block_valid(block_valid), .block_ready(block_ready),
      .block_is_first(unused_is_first), .block_is_last(block_is_last)
  );

  sponge_sequencer #(.STEPS(12), .FIRST_STEP(11), .SQUEEZES(2), .SQUEEZE_WORDS(2), .INDEX_BITS(2)) sequencer (
      .clk(clk), .rst(rst), .block_valid(block_valid), .block_is_last(block_is_last),
      .block_ready(block_ready), .clear(clear), .advance(advance), .step(step), .last_step(last_step),
      .dst_ready(dst_ready), .dst_write(dst_write), .digest_index(digest_index)
  );

  reg  ends_whole_q;  // the buffered block's message is whole blocks
  wire ends_whole     = last_length[6:0] == 7'd0 && last_length[31:7] != 25'd0;
  wire block_is_whole = !block_is_last || ends_whole_q;

  always @(posedge clk) if (word_valid && word_ready) ends_whole_q <= ends_whole;

  // The bus has a word's first byte on top, and Xoodoo has it at the bottom.
  function [127:0] reverse_bytes(input [127:0] bytes);
    integer i;
    for (i = 0; i < 16; i = i + 1) reverse_bytes[8*i +: 8] = bytes[8*(15-i) +: 8];
  endfunction

  // The specification's twelve constants, each by the step before its own. That of the opening step is zero.
  function [9:0] constant_after(input [3:0] earlier_step);
    case (earlier_step)
      4'd0:    constant_after = 10'h038;
      4'd1:    constant_after = 10'h3c0;
      4'd2:    constant_after = 10'h0d0;
      4'd3:    constant_after = 10'h120;
      4'd4:    constant_after = 10'h014;
      4'd5:    constant_after = 10'h060;
      4'd6:    constant_after = 10'h02c;
      4'd7:    constant_after = 10'h380;
      4'd8:    constant_after = 10'h0f0;
      4'd9:    constant_after = 10'h1a0;
      4'd10:   constant_after = 10'h012;
      default: constant_after = 10'h058;
    endcase
  endfunction

  reg  [383:0] state_q;
  reg  [9:0]   constant_q;
  reg          opening_q;
  wire [383:0] permuted;

  xoodoo_round round (.state(state_q), .constant(constant_q), .next(permuted));

  // A squeeze absorbs an empty block, whose byte 01 is added early. So it is taken out of the digest again.
  wire         adds_empty_block = last_step && !block_ready;
  wire [127:0] rate             = block_ready ? reverse_bytes(block) : {127'd0, adds_empty_block};
  wire [383:0] absorbed         = {7'd0, opening_q, 247'd0, block_ready && block_is_whole, rate};
  wire [127:0] squeezed         = reverse_bytes(state_q[127:0] ^ 128'd1);

  // With `clear` inside the enable, standard cells need a gate less for each bit.
  always @(posedge clk) begin
    if (clear || advance) begin
      state_q    <= clear ? 384'd0 : permuted ^ absorbed;
      constant_q <= clear ? 10'd0 : constant_after(step);
      opening_q  <= clear;
    end
  end

  wire unused_squeeze = digest_index[1];

  assign dout = digest_index[0] ? squeezed[63:0] : squeezed[127:64];
  assign busy = advance;
endmodule

`default_nettype wire
