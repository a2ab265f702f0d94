// Written by approximations.sollya: change that, not this.
// clang-format off
#pragma once

#include "builtins/math/arithmetic.h"

namespace math {

/// exp(x) = 1 + x * expTail(x). Relative error under 2^-23.
inline float expTail(float x) {
  return polynomial(x,
      0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a7ap-3f, 0x1.573acep-5f,
      0x1.0fa386p-7f);
}

/// exp(x) = 1 + x * expTail(x). Relative error under 2^-57.
inline double expTail(double x) {
  return polynomial(x,
      0x1p0, 0x1.000000000000cp-1, 0x1.555555555551bp-3, 0x1.555555554fe59p-5,
      0x1.111111111fa15p-7, 0x1.6c16c185ee646p-10, 0x1.a01a01558745ap-13, 0x1.a0199603d8278p-16,
      0x1.71dec61c4de33p-19, 0x1.28b0b201d6be4p-22, 0x1.ae14987870ea1p-26);
}

/// exp2(x) = 1 + x * exp2Tail(x). Relative error under 2^-23.
inline float exp2Tail(float x) {
  return polynomial(x,
      0x1.62e42ap-1f, 0x1.ebf9bap-3f, 0x1.c6b69ap-5f, 0x1.3ceaf8p-7f,
      0x1.5bfd58p-10f);
}

/// exp2(x) = 1 + x * exp2Tail(x). Relative error under 2^-57.
inline double exp2Tail(double x) {
  return polynomial(x,
      0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a6p-3, 0x1.c6b08d704a12cp-5, 0x1.3b2ab6fb9fda6p-7,
      0x1.5d87fe789e96fp-10, 0x1.4309130f6cbdbp-13, 0x1.ffcbfc6685f06p-17, 0x1.62bfc6596be12p-20,
      0x1.b52522bc15f8fp-24, 0x1.e61d43321746dp-28, 0x1.e973179a994acp-32);
}

/// exp10(x) = 1 + x * exp10Tail(x). Relative error under 2^-28.
inline float exp10Tail(float x) {
  return polynomial(x,
      0x1.26bb1cp1f, 0x1.535248p1f, 0x1.046f9ap1f, 0x1.2bdbdap0f,
      0x1.156bbcp-1f, 0x1.a4985p-3f);
}

/// exp10(x) = 1 + x * exp10Tail(x). Relative error under 2^-57.
inline double exp10Tail(double x) {
  return polynomial(x,
      0x1.26bb1bbb55516p1, 0x1.53524c73cea76p1, 0x1.0470591de2b43p1, 0x1.2bd7609fd5312p0,
      0x1.1429ffd2216d5p-1, 0x1.a7ed70a108e89p-3, 0x1.16e4dee47c5f1p-4, 0x1.41165fa616174p-6,
      0x1.4899f5cfd3431p-8, 0x1.2f7315761db33p-10, 0x1.f73b5e8c11f76p-13);
}

/// As expTail, on a sixteenth of the domain. Relative error under 2^-56.
inline double shortExpTail(double x) {
  return polynomial(x,
      0x1.000000000000ap0, 0x1.fffffffffffc2p-2, 0x1.555555540632p-3, 0x1.55555558112cdp-5,
      0x1.11126e9d74772p-7, 0x1.6c15a4b0c5b8bp-10);
}

/// As exp2Tail, on a sixteenth of the domain. Relative error under 2^-56.
inline double shortExp2Tail(double x) {
  return polynomial(x,
      0x1.62e42fefa39fdp-1, 0x1.ebfbdff82c553p-3, 0x1.c6b08d6e8ccacp-5, 0x1.3b2ab6fe2ce3p-7,
      0x1.5d89bd6282f1dp-10, 0x1.4308149185a09p-13);
}

/// As exp10Tail, on a sixteenth of the domain. Relative error under 2^-56.
inline double shortExp10Tail(double x) {
  return polynomial(x,
      0x1.26bb1bbb55521p1, 0x1.53524c73cea3fp1, 0x1.0470591ce3355p1, 0x1.2bd760a247446p0,
      0x1.142b614f4b557p-1, 0x1.a7ec1eba0341cp-3);
}

/// expm1(x) = x + x^2 * expm1Tail(x). Relative error under 2^-26.
inline float expm1Tail(float x) {
  return polynomial(x,
      0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555714p-5f, 0x1.1227a4p-7f,
      0x1.6b766cp-10f);
}

/// expm1(x) = x + x^2 * expm1Tail(x). Relative error under 2^-55.
inline double expm1Tail(double x) {
  return polynomial(x,
      0x1.0000000000005p-1, 0x1.555555555553bp-3, 0x1.55555555520fap-5, 0x1.11111111187a4p-7,
      0x1.6c16c17f362bcp-10, 0x1.a01a0178599b4p-13, 0x1.a019a68715874p-16, 0x1.71de7f9a604e8p-19,
      0x1.28a2ad53f6451p-22, 0x1.ae7aa206cb582p-26);
}

/// sinh(x) = x + x^3 * sinhTail(x^2). Relative error under 2^-26.
inline float sinhTail(float x) {
  return polynomial(x,
      0x1.5554bp-3f, 0x1.1227ap-7f);
}

/// sinh(x) = x + x^3 * sinhTail(x^2). Relative error under 2^-61.
inline double sinhTail(double x) {
  return polynomial(x,
      0x1.5555555555559p-3, 0x1.111111110f652p-7, 0x1.a01a01b0053f2p-13, 0x1.71ddf80a06efep-19,
      0x1.af5f36d448eb8p-26);
}

/// cosh(x) = 1 + x^2 * coshTail(x^2). Relative error under 2^-33.
inline float coshTail(float x) {
  return polynomial(x,
      0x1p-1f, 0x1.5554e4p-5f, 0x1.6d5152p-10f);
}

/// cosh(x) = 1 + x^2 * coshTail(x^2). Relative error under 2^-58.
inline double coshTail(double x) {
  return polynomial(x,
      0x1.000000000000bp-1, 0x1.5555555550259p-5, 0x1.6c16c18542318p-10, 0x1.a0199781434dap-16,
      0x1.28af86d31ec81p-22);
}

/// log1p(x) = x + x^2 * log1pTail(x). Relative error under 2^-24.
inline float log1pTail(float x) {
  return polynomial(x,
      -0x1.fffffap-2f, 0x1.5556f2p-2f, -0x1.0004bp-2f, 0x1.98d336p-3f,
      -0x1.535a3cp-3f, 0x1.317e24p-3f, -0x1.251406p-3f, 0x1.660ec8p-4f);
}

/// 2 atanh(x) = 2 x + x^3 * atanhTail(x^2). Relative error under 2^-59.
inline double atanhTail(double x) {
  return polynomial(x,
      0x1.5555555555592p-1, 0x1.999999997ff68p-2, 0x1.24924941dae8ap-2, 0x1.c71c521a6f8b7p-3,
      0x1.74663b910dc0fp-3, 0x1.39a20d7dfaa1bp-3, 0x1.2f023f020ec12p-3);
}

/// As atanhTail, with the extra bits that pow needs. Relative error under 2^-30.
inline float preciseAtanhTail(float x) {
  return polynomial(x,
      0x1.55557ap-1f, 0x1.995edap-2f, 0x1.31dfeap-2f);
}

/// As atanhTail, with the extra bits that pow needs. Relative error under 2^-66.
inline double preciseAtanhTail(double x) {
  return polynomial(x,
      0x1.5555555555555p-1, 0x1.9999999999d0cp-2, 0x1.249249243a044p-2, 0x1.c71c724abe534p-3,
      0x1.745ce1fe3126ep-3, 0x1.3b201b7be103bp-3, 0x1.0f680b0a790d5p-3, 0x1.0f06f3ab98a11p-3);
}

/// (1 + x)^(-1/3) = 1 + x * inverseCbrtTail(x). Relative error under 2^-14.
inline float inverseCbrtTail(float x) {
  return polynomial(x,
      -0x1.54f3f8p-2f, 0x1.ca83d2p-3f, -0x1.816cf8p-3f, 0x1.09a3c2p-3f);
}

/// (1 + x)^(-1/3) = 1 + x * inverseCbrtTail(x). Relative error under 2^-17.
inline double inverseCbrtTail(double x) {
  return polynomial(x,
      -0x1.554599546b6a9p-2, 0x1.c61f6159c9427p-3, -0x1.67d19fe2020fep-3, 0x1.465b8f20677d2p-3,
      -0x1.b82116667ff73p-4);
}

/// sin(x) = x + x^3 * wideSinTail(x^2), up to pi / 2. Relative error under 2^-27.
inline float wideSinTail(float x) {
  return polynomial(x,
      -0x1.55554cp-3f, 0x1.110edap-7f, -0x1.9f70f2p-13f, 0x1.5dc94p-19f);
}

/// sin(x) = x + x^3 * wideSinTail(x^2), up to pi / 2. Relative error under 2^-61.
inline double wideSinTail(double x) {
  return polynomial(x,
      -0x1.5555555555555p-3, 0x1.11111111110c9p-7, -0x1.a01a01a014eb7p-13, 0x1.71de3a52aac68p-19,
      -0x1.ae6454d968e2fp-26, 0x1.6123ce53b3e2ep-33, -0x1.ae43dd545dacp-41, 0x1.883c3146a7f29p-49);
}

/// sin(x) = x + x^3 * sinTail(x^2), up to pi / 4. Relative error under 2^-27.
inline float sinTail(float x) {
  return polynomial(x,
      -0x1.55553ep-3f, 0x1.11049cp-7f, -0x1.986d3p-13f);
}

/// cos(x) = 1 + x^2 * cosTail(x^2), up to pi / 4. Relative error under 2^-23.
inline float cosTail(float x) {
  return polynomial(x,
      -0x1.ffff94p-2f, 0x1.5538d6p-5f, -0x1.63658cp-10f);
}

/// tan(x) / x as a ratio in x^2, up to pi / 4. Relative error under 2^-24.
inline float tanNumerator(float x) {
  return polynomial(x,
      0x1p0f, -0x1.8892e6p-4f);
}
inline float tanDenominator(float x) {
  return polynomial(x,
      0x1p0f, -0x1.b77a3ep-2f, 0x1.3edfdap-7f);
}

/// sin(x) = x + x^3 * sinTail(x^2), up to pi / 4. Relative error under 2^-57.
inline double sinTail(double x) {
  return polynomial(x,
      -0x1.5555555555548p-3, 0x1.111111110f74cp-7, -0x1.a01a019beebd6p-13, 0x1.71de355b4ed9fp-19,
      -0x1.ae5e511485bbep-26, 0x1.5d8d1fdccfaf6p-33);
}

/// cos(x) = 1 + x^2 * cosTail(x^2), up to pi / 4. Relative error under 2^-53.
inline double cosTail(double x) {
  return polynomial(x,
      -0x1.fffffffffff95p-2, 0x1.555555554ef93p-5, -0x1.6c16c163f911fp-10, 0x1.a019f80d48202p-16,
      -0x1.27df3feb9a8bcp-22, 0x1.1b89cd1408ff8p-29);
}

/// tan(x) / x as a ratio in x^2, up to pi / 4. Relative error under 2^-55.
inline double tanNumerator(double x) {
  return polynomial(x,
      0x1p0, -0x1.112b2a1a8f998p-3, 0x1.c0e694a9ee87ap-9, -0x1.2ba80ba33348p-16);
}
inline double tanDenominator(double x) {
  return polynomial(x,
      0x1p0, -0x1.ddeaea629d221p-2, 0x1.a4792c1aa5ff5p-6, -0x1.46f42b6875843p-12,
      0x1.0b72137f72cebp-21);
}

/// asin(x) = x + x^3 * asinTail(x^2), up to 1/2. Relative error under 2^-27.
inline float asinTail(float x) {
  return polynomial(x,
      0x1.5555c8p-3f, 0x1.330206p-4f, 0x1.747b72p-5f, 0x1.8c415ap-6f,
      0x1.5959aap-5f);
}

/// asin(x) = x + x^3 * asinTail(x^2), up to 1/2. Relative error under 2^-55.
inline double asinTail(double x) {
  return polynomial(x,
      0x1.555555555539p-3, 0x1.333333336e80fp-4, 0x1.6db6db427a4f8p-5, 0x1.f1c72c38fb342p-6,
      0x1.6e89f440197a7p-6, 0x1.1c6be1a687738p-6, 0x1.c6fdc1aaa5333p-7, 0x1.8ec2fca604435p-7,
      0x1.abcf5cd7c44fp-8, 0x1.3ff4a990b2876p-6, -0x1.09d32833a0d88p-6, 0x1.056d6c8139f23p-5);
}

/// atan(x) = x + x^3 * atanTail(x^2), up to 1. Relative error under 2^-25.
inline float atanTail(float x) {
  return polynomial(x,
      -0x1.5554dcp-2f, 0x1.9978eep-3f, -0x1.230abp-3f, 0x1.b4dfdcp-4f,
      -0x1.3553f4p-4f, 0x1.61f756p-5f, -0x1.0c23fep-6f, 0x1.7ec1c4p-9f);
}

/// (atan(x) - x) / x^3 as a ratio in x^2, up to 1. Relative error under 2^-54.
inline double atanTailNumerator(double x) {
  return polynomial(x,
      -0x1.5555555555555p-2, -0x1.a3aa26ea283cp-1, -0x1.74c64c50bee9cp-1, -0x1.218f7063ee165p-2,
      -0x1.7676df0e83a79p-5, -0x1.2a6c159cf027ep-9, -0x1.52142a57efbep-19);
}
inline double atanTailDenominator(double x) {
  return polynomial(x,
      0x1p0, 0x1.878c69fc6af98p1, 0x1.cba724b6c0d6ap1, 0x1.033cade03ae71p1,
      0x1.1ed533853d021p-1, 0x1.18918b3834ap-4, 0x1.5b7d2287c5fbfp-9);
}

/// erf(x) / x as a ratio in x^2, up to where erf rounds to 1. Relative error under 2^-24.
inline float erfNumerator(float x) {
  return polynomial(x,
      0x1.20dd74p0f, 0x1.85f262p-3f, 0x1.b01d4cp-5f, 0x1.ed8d28p-9f,
      0x1.2ab7ep-12f, 0x1.13290ep-19f);
}
inline float erfDenominator(float x) {
  return polynomial(x,
      0x1p0f, 0x1.010fccp-1f, 0x1.d362dep-4f, 0x1.ea80dcp-7f,
      0x1.30be84p-10f, 0x1.3f896cp-15f);
}

/// erf(x) / x as a ratio in x^2, up to where erf rounds to 1. Relative error under 2^-51.
inline double erfNumerator(double x) {
  return polynomial(x,
      0x1.20dd750429b6dp0, 0x1.bbe87f50bef59p-3, 0x1.0c6840e37e8efp-4, 0x1.b7741bf91d819p-8,
      0x1.b827ee632a429p-11, 0x1.cca0a91babb84p-15, 0x1.fd72e3d6b743dp-19, 0x1.5d4e7bf017da3p-23,
      0x1.c46dc4d795dffp-28, 0x1.6e8cf31b253ecp-33, 0x1.deb2ab6f8f673p-39, 0x1.b1e3c75f16382p-46,
      0x1.47164d788b2d9p-56);
}
inline double erfDenominator(double x) {
  return polynomial(x,
      0x1p0, 0x1.0d047bda9f621p-1, 0x1.10d32b6d8bacdp-3, 0x1.6222d775addecp-6,
      0x1.48b6d606e0618p-9, 0x1.cd5e467cafa3ep-13, 0x1.f7ef1d367375dp-17, 0x1.b13b1bdb0d42dp-21,
      0x1.23ce0e721224dp-25, 0x1.2c449418cbd32p-30, 0x1.ba9259cf63794p-36, 0x1.8969b93a10fe2p-42,
      0x1.1a412f65cfddfp-50);
}

/// erfc(x) exp(x^2) as a ratio, up to where erfc rounds to 0. Relative error under 2^-22.
inline float erfcNumerator(float x) {
  return polynomial(x,
      0x1p0f, 0x1.ee6be8p-1f, 0x1.bbf08ep-2f, 0x1.507e4ep-4f);
}
inline float erfcDenominator(float x) {
  return polynomial(x,
      0x1p0f, 0x1.0c0974p1f, 0x1.cbe886p0f, 0x1.88abfep-1f,
      0x1.2a6b1ep-3f, -0x1.8c7e72p-19f);
}

/// erfc(x) exp(x^2) as a ratio, up to where erfc rounds to 0. Relative error under 2^-53.
inline double erfcNumerator(double x) {
  return polynomial(x,
      0x1p0, 0x1.185b5c34aa158p1, 0x1.2fc8ec2362c19p1, 0x1.a240536a2b79cp0,
      0x1.8f385857624ffp-1, 0x1.10d660c4b780fp-2, 0x1.0afc26846939bp-4, 0x1.69f2502ed85fep-7,
      0x1.36c369432afc7p-10, 0x1.053a7a02a3851p-14);
}
inline double erfcDenominator(double x) {
  return polynomial(x,
      0x1p0, 0x1.a8ca16b6beefap1, 0x1.478ddf28ed2d6p2, 0x1.35eae8960b70cp2,
      0x1.8fa7a21d25612p1, 0x1.705196f348bb2p0, 0x1.ed8f25c0f77fp-2, 0x1.dd8591d47893cp-4,
      0x1.41abccba21549p-6, 0x1.136825bf729b8p-9, 0x1.cf03ec6fe2999p-14);
}

/// gamma(x) / (x^(x - 1/2) exp(-x)) as a ratio, from 1 up. Relative error under 2^-23.
inline float gammaNumerator(float x) {
  return polynomial(x,
      0x1.0c9d2cp3f, 0x1.4a7f16p6f, 0x1.38e7ap7f, 0x1.58ca4p7f);
}
inline float gammaDenominator(float x) {
  return polynomial(x,
      0x1p0f, 0x1.c0009ep4f, 0x1.c57922p5f, 0x1.131a46p6f);
}

/// gamma(x) / (x^(x - 1/2) exp(-x)) as a ratio, from 1 up. Relative error under 2^-53.
inline double gammaNumerator(double x) {
  return polynomial(x,
      0x1.b39ef78acf1f5p3, 0x1.85cf183f99f87p8, 0x1.6284b5e4478f7p11, 0x1.07c8fc58425a9p13,
      0x1.a721ce446f21fp13, 0x1.8d0d5d7fcfd53p13, 0x1.ce52d3dad5deap12, 0x1.35fd505b90b61p11,
      0x1.c4c9e82e9aaep8);
}
inline double gammaDenominator(double x) {
  return polynomial(x,
      0x1p0, 0x1.5064f186699ep6, 0x1.b8dea36f347d3p9, 0x1.6fd0914c3da15p11,
      0x1.380395d5abb62p12, 0x1.2dad407d67d49p12, 0x1.66a74fb4c9a03p11, 0x1.e7252941ae5ddp9,
      0x1.6945eaafe8121p7);
}

/// lgamma(x) / ((x - 1) (x - 2)) as a ratio, from 1 to 8. Relative error under 2^-22.
inline float lgammaNumerator(float x) {
  return polynomial(x,
      0x1.b27d28p0f, 0x1.390aep2f, 0x1.be6bdcp0f, 0x1.3b382ap-4f);
}
inline float lgammaDenominator(float x) {
  return polynomial(x,
      0x1p0f, 0x1.bc635ap2f, 0x1.6ec6cp2f, 0x1.c0c03ap-1f,
      0x1.241344p-6f);
}

/// lgamma(x) / ((x - 1) (x - 2)) as a ratio, from 1 to 8. Relative error under 2^-54.
inline double lgammaNumerator(double x) {
  return polynomial(x,
      0x1.3a50bc0d6ccdfp1, 0x1.ae0e0663a3a32p5, 0x1.02d9d006a4e59p8, 0x1.ae743b30c8f5dp8,
      0x1.200f6e833b9e9p8, 0x1.47bf208cfd8c8p6, 0x1.36b9f57dc0647p3, 0x1.b733728390c53p-2,
      0x1.53646a85fc2aap-8, 0x1.c35bc33a4d98ap-19);
}
inline double lgammaDenominator(double x) {
  return polynomial(x,
      0x1p0, 0x1.2ed74feeaafe8p5, 0x1.13000b85706c8p8, 0x1.4a6512e5d8d61p9,
      0x1.4111cd70c0f2dp9, 0x1.13a611d3bfbeep8, 0x1.a9749d9b6e717p5, 0x1.19a7923f4e5a3p2,
      0x1.161828d85e0abp-3, 0x1.19e9151fff6d5p-10);
}

/// The terms of Stirling's series are (1 + stirlingTail(1 / x^2) / x^2) / (12 x), from 8 up. Relative error under 2^-21.
inline float stirlingTail(float x) {
  return polynomial(x,
      -0x1.10113cp-5f);
}

/// The terms of Stirling's series are (1 + stirlingTail(1 / x^2) / x^2) / (12 x), from 8 up. Relative error under 2^-50.
inline double stirlingTail(double x) {
  return polynomial(x,
      -0x1.11111110e1999p-5, 0x1.38137e8c16316p-7, -0x1.d416fa9fb7b33p-8, 0x1.495d4a79aabe3p-7,
      -0x1.46dc0ec96bcacp-6);
}

/// The bits of 1 / (2 pi). The binary point follows the first word.
static constant uint floatTurnsPerRadian[] = {
    0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea,
};

/// The bits of 1 / (2 pi). The binary point follows the first word.
static constant ulong doubleTurnsPerRadian[] = {
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
    0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
    0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
};

}  // namespace math
