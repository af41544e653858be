// Gathers JH's block of eight words from the FIFO, first word on top.
//
// Each word has a register that follows the bus until the word has come. So no handshake enables the block's
// 512 registers, as one does in block_buffer, where that would limit this core's clock.
`default_nettype none

module jh_input (
    input  wire         clk,
    input  wire         rst,
    input  wire [63:0]  din,
    input  wire         src_ready,   // active low
    output wire         src_read,

    output wire [511:0] block,
    output wire         block_valid,
    input  wire         block_used,  // in the last cycle that needs the block
    output wire         block_is_last
);
  reg         full_q, last_q;
  wire [2:0]  word_index;
  wire        word_valid, last_word, last_block;
  wire        unused_first_block, unused_last_segment;
  wire [31:0] unused_length;

  fifo_input #(.WIDTH(64), .BLOCK_WORDS(8), .INDEX_BITS(3)) headers (
      .clk(clk), .rst(rst), .din(din), .src_ready(src_ready), .src_read(src_read),
      .header_ready(1'b1), .word_ready(!full_q), .word_valid(word_valid), .word_index(word_index),
      .last_word(last_word), .first_block(unused_first_block), .last_block(last_block),
      .last_segment(unused_last_segment), .last_length(unused_length)
  );

  assign block_valid   = full_q;
  assign block_is_last = last_q;

  always @(posedge clk) begin
    if (rst || block_used) full_q <= 1'b0;
    else if (word_valid && last_word) full_q <= 1'b1;

    if (!full_q) last_q <= last_block;
  end

  genvar i;
  generate
    for (i = 0; i < 8; i = i + 1) begin : words
      reg [63:0] word_q;

      always @(posedge clk) if (!full_q && word_index == i) word_q <= din;
      assign block[511-64*i-:64] = word_q;
    end
  endgenerate
endmodule

`default_nettype wire
