// Takes a 256-bit digest from a folded datapath, and writes it to a 16-bit FIFO.
//
// The digest is 32 / PIECE_BITS rows of eight pieces. It arrives in eight cycles with `capture` high,
// each with one piece of every row, first row on top. It leaves row by row, a piece a cycle.
// Only one two-way multiplexer follows the RAM before a register, because a block RAM's output is slow.
// Do not start a capture while `occupied` is high.
`default_nettype none

module digest_buffer #(
    parameter PIECE_BITS = 16,  // or 8
    parameter BLOCK_RAM  = 0
) (
    input  wire        clk,
    input  wire        rst,
    input  wire        capture,
    input  wire [31:0] pieces,
    output wire        occupied,
    output wire [15:0] dout,
    input  wire        dst_ready,  // active low
    output wire        dst_write
);
  localparam integer ROW_BITS = PIECE_BITS == 16 ? 1 : 2;

  reg [2:0]          address_q;
  reg [ROW_BITS-1:0] row_q;
  reg [15:0]         half_q;  // the half of the RAM's word that has the row's piece
  reg                occupied_q, valid_q, last_q;

  wire last_capture = capture && &address_q;
  wire word_waits   = valid_q && dst_ready;
  wire fetch        = occupied_q && !word_waits;
  wire done         = dst_write && last_q;

  // What is known of a piece as it is asked for, and as it comes out of the RAM.
  wire                ends_word   = PIECE_BITS == 16 || address_q[0];
  wire                ends_digest = &address_q && &row_q;
  wire [31:0]         fetched;
  wire [ROW_BITS-1:0] fetched_row;
  wire                fetched_ends_word, fetched_ends_digest;

  assign occupied  = occupied_q;
  assign dst_write = valid_q && !dst_ready;

  always @(posedge clk) begin
    if (rst) occupied_q <= 1'b0;
    else occupied_q <= occupied_q ? !done : last_capture;

    if (rst || done) valid_q <= 1'b0;
    else if (fetch) valid_q <= fetched_ends_word;

    if (!capture && !occupied_q) address_q <= 3'd0;
    else if (capture || fetch) address_q <= address_q + 3'd1;

    if (!occupied_q) row_q <= {ROW_BITS{1'b0}};
    else if (fetch && &address_q) row_q <= row_q + 1'b1;

    if (fetch) begin
      half_q <= fetched_row[ROW_BITS-1] ? fetched[15:0] : fetched[31:16];
      last_q <= fetched_ends_digest;
    end
  end

  generate
    if (BLOCK_RAM != 0) begin : in_block_ram
      reg [ROW_BITS+1:0] tags_q;

      block_ram #(.WIDTH(32), .ADDRESS_BITS(3)) ram (
          .clk(clk), .write(capture), .write_address(address_q), .write_word(pieces),
          .read(fetch), .read_address(address_q), .read_word(fetched)
      );
      always @(posedge clk) begin
        if (!occupied_q) tags_q <= {ROW_BITS + 2{1'b0}};
        else if (fetch) tags_q <= {row_q, ends_word, ends_digest};
      end
      assign {fetched_row, fetched_ends_word, fetched_ends_digest} = tags_q;
    end else begin : in_luts
      lut_ram #(.WIDTH(32), .ADDRESS_BITS(3)) ram (
          .clk(clk), .write(capture), .write_address(address_q), .write_word(pieces),
          .read_address(address_q), .read_word(fetched)
      );
      assign {fetched_row, fetched_ends_word, fetched_ends_digest} = {row_q, ends_word, ends_digest};
    end

    if (PIECE_BITS == 16) begin : whole_words
      assign dout = half_q;
    end else begin : half_words
      reg        is_lower_q;
      reg  [7:0] previous_q;
      wire [7:0] piece = is_lower_q ? half_q[7:0] : half_q[15:8];

      always @(posedge clk) begin
        if (fetch) begin
          is_lower_q <= fetched_row[0];
          previous_q <= piece;
        end
      end
      assign dout = {previous_q, piece};
    end
  endgenerate
endmodule

`default_nettype wire
