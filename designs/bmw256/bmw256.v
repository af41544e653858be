// Blue Midnight Wish 256, round-two version: the whole compression function in two cycles, or with
// FOLDED in 18, making one word of f1 a cycle.
//
// A block is two bus words. The first waits in a register, and the second goes from the FIFO straight
// into the message. The final compression takes the chaining value as its message.
//
// A message of N blocks keeps the core busy for 2 * (N + 1) cycles, or 18 * (N + 1).
`default_nettype none

module bmw256 #(
    parameter FOLDED = 0
) (
    input  wire         clk,
    input  wire         rst,
    input  wire [255:0] din,
    input  wire         src_ready,  // active low
    output wire         src_read,
    output wire [255:0] dout,
    input  wire         dst_ready,  // active low
    output wire         dst_write,
    output wire         busy
);
  // Word i of a vector is bits 32 * i and up.
  function [511:0] counting_words(input [31:0] first, input [31:0] increment);
    integer i;
    for (i = 0; i < 16; i = i + 1) counting_words[32*i+:32] = first + increment * i;
  endfunction

  localparam [511:0] INITIAL_VALUE = counting_words(32'h40414243, 32'h04040404);
  localparam [511:0] FINAL_CHAIN   = counting_words(32'haaaaaaa0, 32'd1);
  localparam integer STEPS         = FOLDED != 0 ? 18 : 2;

  wire        word_valid, last_word, last_block, block_ready;
  wire        unused_index, unused_first_block, unused_last_segment;
  wire [31:0] unused_length;
  wire        advance, boundary, opening, unused_clear, unused_closing, unused_digest_index;
  wire [4:0]  step;

  fifo_input #(.WIDTH(256), .BLOCK_WORDS(2), .INDEX_BITS(1)) headers (
      .clk(clk), .rst(rst), .din(din), .src_ready(src_ready), .src_read(src_read),
      .header_ready(1'b1), .word_ready(!last_word || block_ready), .word_valid(word_valid),
      .word_index(unused_index), .last_word(last_word), .first_block(unused_first_block),
      .last_block(last_block), .last_segment(unused_last_segment), .last_length(unused_length)
  );

  block_sequencer #(.STEPS(STEPS), .STEP_BITS(5), .OUTPUT_PASS(1), .DIGEST_WORDS(1), .INDEX_BITS(1)) sequencer (
      .clk(clk), .rst(rst), .enable(1'b1),
      .block_valid(word_valid && last_word), .block_is_last(last_block), .block_ready(block_ready),
      .clear(unused_clear), .advance(advance), .step(step), .boundary(boundary),
      .opening(opening), .closing(unused_closing),
      .dst_ready(dst_ready), .dst_write(dst_write), .digest_index(unused_digest_index)
  );

  function [255:0] reverse_bytes(input [255:0] bytes);
    integer i;
    for (i = 0; i < 32; i = i + 1) reverse_bytes[8*i+:8] = bytes[8*(31-i)+:8];
  endfunction

  reg  [255:0]  first_word_q;
  reg  [511:0]  chain_q, message_q;
  wire [1023:0] q;
  wire [511:0]  next_chain;
  wire [255:0]  word = reverse_bytes(din);

  bmw_expand #(.FOLDED(FOLDED)) expand (.clk(clk), .step(step), .chain(chain_q), .message(message_q), .q(q));
  bmw_f2 f2 (.q(q), .message(message_q), .next_chain(next_chain));

  // A boundary with no block moves the result to the message: for the final compression, or as the digest.
  always @(posedge clk) begin
    if (word_valid && !last_word) first_word_q <= word;

    if (advance && boundary) begin
      chain_q   <= opening ? INITIAL_VALUE : block_ready ? next_chain : FINAL_CHAIN;
      message_q <= block_ready ? {word, first_word_q} : next_chain;
    end
  end

  assign dout = reverse_bytes(message_q[511:256]);
  assign busy = advance && !opening;
endmodule

`default_nettype wire
