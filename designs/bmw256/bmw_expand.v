// BMW-256's f0 and f1, which expand the chaining value and the message to the 32 words of Q.
//
// Unfolded, one register cuts it after the first eight words of f1. Folded, step 1 is f0, and each of
// steps 2 to 17 makes one word of f1. Either way, `chain` and `message` hold throughout, and `q` is
// right in step 0. Word i of a vector is bits 32 * i and up.
`default_nettype none

module bmw_expand #(
    parameter FOLDED = 0
) (
    input  wire          clk,
    input  wire [4:0]    step,
    input  wire [511:0]  chain,
    input  wire [511:0]  message,
    output wire [1023:0] q
);
  function [31:0] rotate_left(input [31:0] x, input integer bits);
    rotate_left = x << bits | x >> 32 - bits;
  endfunction

  function [31:0] s(input integer number, input [31:0] x);
    s = number == 0 ? x >> 1 ^ x << 3 ^ rotate_left(x, 4) ^ rotate_left(x, 19)
      : number == 1 ? x >> 1 ^ x << 2 ^ rotate_left(x, 8) ^ rotate_left(x, 23)
      : number == 2 ? x >> 2 ^ x << 1 ^ rotate_left(x, 12) ^ rotate_left(x, 25)
      : number == 3 ? x >> 2 ^ x << 2 ^ rotate_left(x, 15) ^ rotate_left(x, 29)
      : number == 4 ? x >> 1 ^ x
      :               x >> 2 ^ x;
  endfunction

  function [31:0] sum_of_four(input [127:0] x);
    sum_of_four = (x[31:0] + x[63:32]) + (x[95:64] + x[127:96]);
  endfunction

  // What expand2 makes of the word that is `place` words after the oldest of its sixteen.
  function [31:0] expand2_term(input integer place, input [31:0] x);
    case (place)
      1:       expand2_term = rotate_left(x, 3);
      3:       expand2_term = rotate_left(x, 7);
      5:       expand2_term = rotate_left(x, 13);
      7:       expand2_term = rotate_left(x, 16);
      9:       expand2_term = rotate_left(x, 19);
      11:      expand2_term = rotate_left(x, 23);
      13:      expand2_term = rotate_left(x, 27);
      14:      expand2_term = s(4, x);
      15:      expand2_term = s(5, x);
      default: expand2_term = x;
    endcase
  endfunction

  // The sums of f0, from word 15 down. Synthesis builds a pair that stands twice only once.
  wire [31:0] x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15;

  assign {x15, x14, x13, x12, x11, x10, x9, x8, x7, x6, x5, x4, x3, x2, x1, x0} = chain ^ message;

  wire [511:0] w = {
    (x12 + x13) - (x6 + x9) - x4,
    (x8 - x11) - (x5 + x12) + x3,
    (x4 + x7) + (x2 + x10) + x11,
    (x3 + x10) - (x6 + x9) + x1,
    (x8 + x9) - (x0 + x2) - x5,
    (x8 - x1) - (x4 + x7) + x15,
    (x14 - x7) + (x0 - x3) + x6,
    (x2 + x13) - (x5 + x6) - x15,
    (x1 - x14) - (x5 + x12) - x4,
    (x4 + x13) - (x0 + x3) - x11,
    (x15 - x12) + (x3 + x10) - x2,
    (x1 - x14) + (x2 + x9) - x11,
    (x8 - x1) + (x0 - x10) + x13,
    (x15 - x12) + (x0 + x7) + x9,
    (x6 + x14) - (x8 - x11) - x15,
    (x14 - x7) + (x5 + x10) + x13
  };

  // f0, and the operands of AddElement for each word of f1.
  reg [511:0] first_half, rotated_message, constants;
  integer k;

  always @* begin
    for (k = 0; k < 16; k = k + 1) begin
      first_half[32*k+:32]      = s(k % 5, w[32*k+:32]) + chain[32*((k+1)%16)+:32];
      rotated_message[32*k+:32] = rotate_left(message[32*k+:32], k + 1);
      constants[32*k+:32]       = (k + 16) * 32'h05555555;
    end
  end

  // Word `index` + `offset`, round the sixteen.
  function [31:0] word_at(input [511:0] words, input [3:0] index, input integer offset);
    reg [511:0] turned;
    begin
      turned  = words >> 32 * offset | words << 512 - 32 * offset;
      word_at = turned[{index, 5'd0}+:32];
    end
  endfunction

  // AddElement, for word `index` + `offset` of f1.
  function [31:0] element(input [511:0] h, input [511:0] m, input [511:0] c, input [3:0] index, input integer offset);
    element = word_at(h, index, (offset + 7) % 16)
            ^ (word_at(m, index, offset) + word_at(m, index, (offset + 3) % 16))
            + (word_at(c, index, offset) - word_at(m, index, (offset + 10) % 16));
  endfunction

  localparam CUT = 8;  // words of the unfolded f1 before its register

  generate
    if (FOLDED != 0) begin : folded
      reg [511:0] first_half_q, window_q;  // the window has the latest sixteen words
      reg [511:0] terms;
      reg [31:0]  element_q;
      reg         expand1_q;
      integer     i;

      always @* begin
        for (i = 0; i < 16; i = i + 1)
          terms[32*i+:32] = expand1_q ? s((i + 1) % 4, window_q[32*i+:32]) : expand2_term(i, window_q[32*i+:32]);
      end

      wire [31:0] next_word = sum_of_four({sum_of_four(terms[511:384]), sum_of_four(terms[383:256]),
                                           sum_of_four(terms[255:128]), sum_of_four(terms[127:0])}) + element_q;

      // Step n prepares for word n - 1, which is n + 15 round the sixteen.
      always @(posedge clk) begin
        first_half_q <= first_half;
        element_q    <= element(chain, rotated_message, constants, step[3:0], 15);
        expand1_q    <= step == 5'd1 || step == 5'd2;
        if (step != 5'd0) window_q <= step == 5'd1 ? first_half : {next_word, window_q[511:32]};
      end

      assign q = {window_q, first_half_q};
    end else begin : unfolded
      // Sums are bracketed so that the newest word of Q passes through the fewest adders. The seven terms
      // of expand2 that are not rotated are a running sum, two words apart.
      reg [1023:0]          words;
      reg [32*(16+CUT)-1:0] cut_d, cut_q;
      reg [511:0]           terms;
      reg [31:0]            added, older, plain, plain_1, plain_2;
      integer               i, j;

      always @* begin
        {cut_d, terms, added, older, plain, plain_1, plain_2} = 0;  // no latches
        words = {512'd0, first_half};

        for (j = 0; j < 16; j = j + 1) begin
          if (j == CUT) begin
            cut_d                  = words[32*(16+CUT)-1:0];
            words[32*(16+CUT)-1:0] = cut_q;
          end

          added = element(chain, rotated_message, constants, 4'd0, j);
          for (i = 0; i < 16; i = i + 1)
            terms[32*i+:32] = j < 2 ? s((i + 1) % 4, words[32*(j+i)+:32]) : expand2_term(i, words[32*(j+i)+:32]);

          if (j < 2) begin
            older = sum_of_four({sum_of_four({added, terms[479:384]}), sum_of_four(terms[383:256]),
                                 sum_of_four(terms[255:128]), sum_of_four(terms[127:0])});
            words[32*(j+16)+:32] = older + terms[511:480];
          end else begin
            {plain_2, plain_1} = {plain_1, plain};
            if (j % CUT < 2 || j < 4)
              plain = sum_of_four({terms[32*0+:32], terms[32*2+:32], terms[32*4+:32], terms[32*6+:32]})
                    + ((terms[32*8+:32] + terms[32*10+:32]) + terms[32*12+:32]);
            else plain = (plain_2 - words[32*((j+14)%16)+:32]) + terms[32*12+:32];

            older = sum_of_four({terms[32*1+:32], terms[32*3+:32], terms[32*5+:32], terms[32*7+:32]})
                  + ((terms[32*9+:32] + terms[32*11+:32]) + added);
            words[32*(j+16)+:32] = older + (plain + terms[32*13+:32]) + terms[32*14+:32] + terms[32*15+:32];
          end
        end
      end

      wire unused_step = ^step[4:1];

      always @(posedge clk) if (step[0]) cut_q <= cut_d;

      assign q = words;
    end
  endgenerate
endmodule

`default_nettype wire
