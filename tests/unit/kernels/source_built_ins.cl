// Every built-in function that the source route lowers, on scalars and vectors. It is never run.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define REAL(T, I, U)                                                                              \
    kernel void real_##T(global T *p, global I *c, global U *u, global int *whole)                 \
    {                                                                                              \
        T x = p[0], y = p[1];                                                                      \
        x = acos(acosh(acospi(asin(asinh(asinpi(atan(atanh(atanpi(cbrt(ceil(cos(x))))))))))));     \
        x = cosh(cospi(erfc(erf(exp(exp2(exp10(expm1(fabs(floor(lgamma(log(x))))))))))));          \
        x = log2(log10(log1p(logb(rint(round(rsqrt(sin(sinh(sinpi(sqrt(tan(x))))))))))));          \
        x = tanh(tanpi(tgamma(trunc(degrees(radians(sign(x))))))) + nan(*u);                       \
        x = atan2(atan2pi(copysign(fdim(fmax(fmin(fmod(x, y), y), y), y), y), y), y);              \
        x = hypot(maxmag(minmag(nextafter(pow(powr(remainder(x, y), y), y), y), y), y), y);        \
        x = fma(mad(mix(smoothstep(clamp(step(x, y), x, y), x, y), x, y), x, y), x, y);            \
        x = select(bitselect(max(x, y), min(x, y), y), x / y - x * y, *c);                         \
        p[2] = fract(x, p + 3) + modf(x, p + 4) + sincos(x, p + 5);                                \
        c[1] = isnan(x) + isinf(x) + isfinite(x) + isnormal(x) + isordered(x, y) +                 \
               isunordered(x, y) + islessgreater(x, y) + (x != y) + (x <= y) + (x == y);           \
        c[2] = convert_##I##_sat_rtn(x);                                                           \
        p[6] = convert_##T##_rtp(*c) + convert_##T(*u);                                            \
    }

#define WITH_INT(T, I)                                                                             \
    kernel void with_int_##T(global T *p, global I *n)                                             \
    {                                                                                              \
        p[0] = frexp(*p, n) + lgamma_r(*p, n) + remquo(*p, p[1], n);                               \
        p[1] = ldexp(pown(rootn(*p, *n), *n), ilogb(*p)) + length(*p) + distance(*p, p[1]);        \
        p[2] = normalize(*p) * dot(*p, p[1]);                                                      \
    }

#define INTEGER(T)                                                                                 \
    kernel void integer_##T(global T *p)                                                           \
    {                                                                                              \
        T x = p[0], y = p[1];                                                                      \
        x = add_sat(hadd(rhadd(max(min(mul_hi(sub_sat(x, y), y), y), y), y), y), y);               \
        x = clamp(mad_hi(mad_sat(rotate(clz(popcount(x)), y), x, y), x, y), x, y);                 \
        p[2] = as_##T(abs(x)) + as_##T(abs_diff(x, y));                                            \
        p[3] = (x / y) % (x << y) * (~x >> y) - (x < y ? -x : x & y);                              \
    }

#define FAST(kind, x)                                                                              \
    kind##_divide(kind##_cos(kind##_exp(kind##_exp2(kind##_exp10(kind##_log(kind##_log2(x)))))),   \
                  kind##_powr(kind##_log10(kind##_recip(kind##_rsqrt(x))),                         \
                              kind##_sin(kind##_sqrt(kind##_tan(x)))))

REAL(half, short, ushort)
REAL(half8, short8, ushort8)
REAL(float, int, uint)
REAL(float3, int3, uint3)
REAL(double, long, ulong)
REAL(double16, long16, ulong16)
WITH_INT(half2, int2)
WITH_INT(float, int)
WITH_INT(double4, int4)
INTEGER(char)
INTEGER(uchar16)
INTEGER(short3)
INTEGER(ushort)
INTEGER(int4)
INTEGER(uint)
INTEGER(long)
INTEGER(ulong2)

kernel void others(global float4 *f, global int2 *i, global uint *u, local half *h, constant float *c)
{
    f[0] = FAST(half, *f) + FAST(native, *f) + cross(*f, f[1]);
    f[1] = fast_normalize(*f) * fast_length(*f) * fast_distance(*f, f[1]);
    f[2] = shuffle2(vload4(*u, c), vloada_half4(1, h), (uint4)(*u)) + vload_half4(2, h);
    i[0] = mad24(mul24(*i, *i), *i, *i);
    u[0] = mad24(mul24(*u, *u), *u, *u) + upsample((ushort)*u, (ushort)1);
    vstore_half(f->x, 0, h);
    vstore_half3(f->xyz, 1, h);
    vstore_half2_rte(f->xy, 1, h);
    vstorea_half4(*f, 2, h);
    vstorea_half4_rtn(*f, 2, h);
    vstore2(*i, 3, (global int *)u);
    prefetch(u, 4);
    u[1] = atomic_sub(u, 1) + atomic_dec(u) + atomic_xchg(u, 2) + atomic_cmpxchg(u, 3, 4) +
           atomic_and(u, 5) + atomic_or(u, 6) + atomic_min(u, 7) + atomic_max((global int *)i, 8);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *(volatile global uint *)u += 1;
}
