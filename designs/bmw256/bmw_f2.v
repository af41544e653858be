// BMW-256's f2, which folds the 32 words of Q and the message into the next chaining value.
//
// Word i of a vector is bits 32 * i and up.
`default_nettype none

module bmw_f2 (
    input  wire [1023:0] q,
    input  wire [511:0]  message,
    output wire [511:0]  next_chain
);
  function [31:0] rotate_left(input [31:0] x, input integer bits);
    rotate_left = x << bits | x >> 32 - bits;
  endfunction

  wire [31:0] q16, q17, q18, q19, q20, q21, q22, q23, q24, q25, q26, q27, q28, q29, q30, q31;

  assign {q31, q30, q29, q28, q27, q26, q25, q24, q23, q22, q21, q20, q19, q18, q17, q16} = q[1023:512];

  wire [31:0] xl = q16 ^ q17 ^ q18 ^ q19 ^ q20 ^ q21 ^ q22 ^ q23;
  wire [31:0] xh = xl ^ q24 ^ q25 ^ q26 ^ q27 ^ q28 ^ q29 ^ q30 ^ q31;

  wire [255:0] low_first   = {xh >> 11, xh >> 4, xh << 6, xh >> 3, xh >> 1, xh >> 5, xh >> 7, xh << 5}
                           ^ ({q23 << 2, q22 << 6, q21 >> 6, q20, q19 << 5, q18 << 5, q17 << 8, q16 >> 5}
                              ^ message[255:0]);
  wire [255:0] low_second  = {8{xl}} ^ q[255:0] ^ q[1023:768];
  wire [255:0] high_first  = {8{xh}} ^ (q[1023:768] ^ message[511:256]);
  wire [255:0] high_second = {xl >> 2, xl >> 7, xl >> 4, xl >> 3, xl << 4, xl << 6, xl >> 6, xl << 8}
                           ^ {q22, q21, q20, q19, q18, q17, q16, q23} ^ q[511:256];

  reg [255:0] low, high;
  integer k;

  always @* begin
    for (k = 0; k < 8; k = k + 1) low[32*k+:32] = low_first[32*k+:32] + low_second[32*k+:32];
    for (k = 0; k < 8; k = k + 1)
      high[32*k+:32] = (high_first[32*k+:32] + high_second[32*k+:32]) + rotate_left(low[32*(k^4)+:32], 9 + k);
  end

  assign next_chain = {high, low};
endmodule

`default_nettype wire
