// Arithmetic, conversions and built-in functions whose results are exact. Any input is fine.
kernel void integers(global ulong *out, global const uint *in)
{
    const size_t id = get_global_id(0);
    const uint x = in[id], y = in[id + 1] * 0x9e3779b9u;
    const ushort narrow = (uint)(ushort)x * (ushort)y;
    const char4 lanes = as_char4(y);
    const short4 wide = convert_short4(lanes) >> (short4)(1, 2, 3, 4);
    const int4 less = convert_int4(lanes < as_char4(x));
    global ulong *own = out + id * 8;
    own[0] = narrow + (long)((int)y / (int)((x & 15) + 1)) + (int)y % 7 + ((int)y >> (x & 31));
    own[1] = as_ulong(wide.wzyx * (short4)(3));
    own[2] = any(less) + 2 * all(less) + as_uint(lanes < (char4)(0) ? lanes : as_char4(x));
    own[3] = (ulong)abs((int)y) + clz(x) + popcount(y) + rotate(x, y) + mul_hi((int)x, (int)y);
    own[4] = as_uint(add_sat(lanes, as_char4(x))) + (ulong)min((char)x, (char)y) + hadd(x, y);
    own[5] = as_uint(convert_uchar4_sat(wide)) + (ulong)convert_char_sat(y) + upsample((short)x, narrow);
    own[6] = as_uint(shuffle(lanes, as_uchar4(x))) + (ulong)clamp((int)y, -5, 1 << 30);
    own[7] = bitselect(x, y, 0xff00ffu) + (ulong)lanes[x & 3];
}

kernel void floats(global float *out, global const uint *in, global half *halves)
{
    const size_t id = get_global_id(0);
    const float x = convert_float_rtz(in[id]), y = (float)(int)(in[id] % 201 - 100) * 0.375f;
    const float4 v = (float4)(x, y, -0.1f, INFINITY);
    global float *own = out + id * 8;
    int exponent;
    own[0] = convert_int_sat_rte(y) + convert_uchar_sat_rtp(y);
    own[1] = fmax(floor(y), -3.0f) + fabs(trunc(y));
    own[2] = frexp(x + 1, &exponent);
    own[3] = ldexp(y, exponent % 8);
    own[4] = select(v, v.yxwz, isless(v, v.wzyx)).y;
    own[5] = isinf(v).w + signbit(y) + !(x >= y);
    own[6] = fma(y, y, copysign(2.0f, y));
    vstore_half_rtz(y, id, halves);
    own[7] = vload_half(id, halves);
}
