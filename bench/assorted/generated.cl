// Kernels as tensor compilers and tuned libraries generate them: constant shapes, numbered names, pointer casts.

// A 3 x 3 convolution of 32 channels of 66 x 66, with bias and ReLU; two channels and four pixels per work-item.
__kernel void r_8_8_2_8_16_32_3_2_4_3(__global float* data0, __global float* data1, __global float* data2,
                                      __global float* data3) {
  int gidx0 = get_group_id(0);
  int gidx1 = get_group_id(1);
  int lidx0 = get_local_id(0);
  int lidx1 = get_local_id(1);
  int lidx2 = get_local_id(2);
  float4 acc0 = (float4)(0.0f, 0.0f, 0.0f, 0.0f);
  float4 acc1 = (float4)(0.0f, 0.0f, 0.0f, 0.0f);
  for (int ridx0 = 0; ridx0 < 32; ridx0++) {
    for (int ridx1 = 0; ridx1 < 3; ridx1++) {
      int alu0 = ((gidx0 * 528) + (lidx1 * 66) + (lidx2 << 2) + (ridx0 * 4356) + (ridx1 * 66));
      int alu1 = ((gidx1 * 1152) + (lidx0 * 576) + (ridx0 * 9) + (ridx1 * 3));
      float2 val0 = *((__global float2*)((data1 + alu0)));
      float2 val1 = *((__global float2*)((data1 + (alu0 + 2))));
      float2 val2 = *((__global float2*)((data1 + (alu0 + 4))));
      float val3 = *(data2 + alu1);
      float val4 = *(data2 + (alu1 + 1));
      float val5 = *(data2 + (alu1 + 2));
      float val6 = *(data2 + (alu1 + 288));
      float val7 = *(data2 + (alu1 + 289));
      float val8 = *(data2 + (alu1 + 290));
      acc0.x = (acc0.x + (val0.x * val3) + (val0.y * val4) + (val1.x * val5));
      acc0.y = (acc0.y + (val0.y * val3) + (val1.x * val4) + (val1.y * val5));
      acc0.z = (acc0.z + (val1.x * val3) + (val1.y * val4) + (val2.x * val5));
      acc0.w = (acc0.w + (val1.y * val3) + (val2.x * val4) + (val2.y * val5));
      acc1.x = (acc1.x + (val0.x * val6) + (val0.y * val7) + (val1.x * val8));
      acc1.y = (acc1.y + (val0.y * val6) + (val1.x * val7) + (val1.y * val8));
      acc1.z = (acc1.z + (val1.x * val6) + (val1.y * val7) + (val2.x * val8));
      acc1.w = (acc1.w + (val1.y * val6) + (val2.x * val7) + (val2.y * val8));
    }
  }
  float2 val9 = *((__global float2*)((data3 + ((gidx1 << 2) + (lidx0 << 1)))));
  int alu2 = ((gidx0 << 9) + (gidx1 << 14) + (lidx0 << 13) + (lidx1 << 6) + (lidx2 << 2));
  *((__global float4*)((data0 + alu2))) = max(acc0 + val9.x, 0.0f);
  *((__global float4*)((data0 + (alu2 + 4096)))) = max(acc1 + val9.y, 0.0f);
}

// The softmax of rows of 1024, by groups of 16.
__kernel void r_n_16_64(__global float* data0, __global float* data1) {
  __attribute__((aligned(16))) __local float temp0[16];
  __attribute__((aligned(16))) __local float temp1[16];
  int gidx0 = get_group_id(0);
  int lidx0 = get_local_id(0);
  int alu0 = ((gidx0 << 10) + (lidx0 << 6));
  float acc0 = -INFINITY;
  for (int ridx0 = 0; ridx0 < 64; ridx0++) {
    float val0 = *(data1 + (alu0 + ridx0));
    acc0 = ((acc0 < val0) ? val0 : acc0);
  }
  *(temp0 + lidx0) = acc0;
  barrier(CLK_LOCAL_MEM_FENCE);
  float acc1 = -INFINITY;
  for (int ridx1 = 0; ridx1 < 16; ridx1++) {
    float val1 = *(temp0 + ridx1);
    acc1 = ((acc1 < val1) ? val1 : acc1);
  }
  float acc2 = 0.0f;
  for (int ridx2 = 0; ridx2 < 64; ridx2++) {
    float val2 = *(data1 + (alu0 + ridx2));
    acc2 = (acc2 + exp2(((val2 - acc1) * 1.4426950408889634f)));
  }
  *(temp1 + lidx0) = acc2;
  barrier(CLK_LOCAL_MEM_FENCE);
  float acc3 = 0.0f;
  for (int ridx3 = 0; ridx3 < 16; ridx3++) {
    float val3 = *(temp1 + ridx3);
    acc3 = (acc3 + val3);
  }
  for (int ridx4 = 0; ridx4 < 64; ridx4++) {
    float val4 = *(data1 + (alu0 + ridx4));
    *(data0 + (alu0 + ridx4)) = (exp2(((val4 - acc1) * 1.4426950408889634f)) * (1 / acc3));
  }
}

// A bias for each of 768 columns, then SiLU.
__kernel void E_n_32_4(__global float* data0, __global float* data1, __global float* data2) {
  int gidx0 = get_group_id(0);
  int lidx0 = get_local_id(0);
  int alu0 = ((gidx0 << 7) + (lidx0 << 2));
  float4 val0 = *((__global float4*)((data1 + alu0)));
  float4 val1 = *((__global float4*)((data2 + (alu0 % 768))));
  float alu1 = (val0.x + val1.x);
  float alu2 = (val0.y + val1.y);
  float alu3 = (val0.z + val1.z);
  float alu4 = (val0.w + val1.w);
  *((__global float4*)((data0 + alu0))) = (float4)((alu1 * (1 / (1.0f + exp2((alu1 * -1.4426950408889634f))))),
                                                   (alu2 * (1 / (1.0f + exp2((alu2 * -1.4426950408889634f))))),
                                                   (alu3 * (1 / (1.0f + exp2((alu3 * -1.4426950408889634f))))),
                                                   (alu4 * (1 / (1.0f + exp2((alu4 * -1.4426950408889634f))))));
}

// C = A^T B with tuning parameters as macros. Each work-item holds MWI x NWI results in vectors of VW.
#define MWG 64
#define NWG 64
#define KWG 32
#define MDIM 8
#define NDIM 8
#define VW 4
#define MWI (MWG / MDIM)
#define NWI (NWG / NDIM)
typedef float4 realV;

inline void GlobalToLocal(const __global realV* restrict from, __local realV* to, const int size, const int group,
                          const int kwg) {
  const int tid = get_local_id(0) + MDIM * get_local_id(1);
#pragma unroll
  for (int w = 0; w < KWG * MWG / VW / (MDIM * NDIM); w++) {
    const int id = tid + w * MDIM * NDIM;
    to[id] = from[(kwg + id / (MWG / VW)) * (size / VW) + group * (MWG / VW) + id % (MWG / VW)];
  }
}

inline realV MultiplyAddVector(realV c, const realV a, const float b) {
  c.x += a.x * b;
  c.y += a.y * b;
  c.z += a.z * b;
  c.w += a.w * b;
  return c;
}

__kernel __attribute__((reqd_work_group_size(MDIM, NDIM, 1))) void TunedGemm(const int size,
                                                                             const __global realV* restrict agm,
                                                                             const __global realV* restrict bgm,
                                                                             __global realV* cgm) {
  __local realV alm[KWG * MWG / VW];
  __local realV blm[KWG * NWG / VW];
  realV cpm[NWI * (MWI / VW)];
#pragma unroll
  for (int i = 0; i < NWI * (MWI / VW); i++) cpm[i] = 0.0f;
  for (int kwg = 0; kwg < size; kwg += KWG) {
    GlobalToLocal(agm, alm, size, get_group_id(0), kwg);
    GlobalToLocal(bgm, blm, size, get_group_id(1), kwg);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < KWG; k++) {
#pragma unroll
      for (int ni = 0; ni < NWI / VW; ni++) {
        const realV b = blm[k * (NWG / VW) + get_local_id(1) * (NWI / VW) + ni];
#pragma unroll
        for (int mi = 0; mi < MWI / VW; mi++) {
          const realV a = alm[k * (MWG / VW) + get_local_id(0) + mi * MDIM];
          const int first = ni * MWI + mi;
          cpm[first] = MultiplyAddVector(cpm[first], a, b.x);
          cpm[first + MWI / VW] = MultiplyAddVector(cpm[first + MWI / VW], a, b.y);
          cpm[first + 2 * MWI / VW] = MultiplyAddVector(cpm[first + 2 * MWI / VW], a, b.z);
          cpm[first + 3 * MWI / VW] = MultiplyAddVector(cpm[first + 3 * MWI / VW], a, b.w);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int ni = 0; ni < NWI; ni++) {
#pragma unroll
    for (int mi = 0; mi < MWI / VW; mi++) {
      const int row = get_group_id(1) * NWG + get_local_id(1) * NWI + ni;
      cgm[row * (size / VW) + get_group_id(0) * (MWG / VW) + get_local_id(0) + mi * MDIM] = cpm[ni * (MWI / VW) + mi];
    }
  }
}

struct __attribute__((packed)) block_q4 {
  ushort scale;
  uchar nibbles[16];
};

// A matrix of 4-bit weights times a vector; a group shares each row.
__kernel void dequantize_mul_mat_vec(__global const struct block_q4* blocks, __local float* tmp,
                                     __global const float* y, __global float* dst, const int ncols) {
  const int row = get_group_id(0), tid = get_local_id(0), block_size = get_local_size(0);
  tmp[tid] = 0;
  for (int col = 2 * tid; col < ncols; col += 2 * block_size) {
    const int ib = (row * ncols + col) / 32, iqs = (col % 32) / 2, iybs = col - col % 32;
    const float d = vload_half(0, (__global const half*)&blocks[ib].scale);
    const uchar packed = blocks[ib].nibbles[iqs];
    tmp[tid] += ((packed & 0xF) - 8) * d * y[iybs + iqs];
    tmp[tid] += ((packed >> 4) - 8) * d * y[iybs + iqs + 16];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = block_size / 2; s > 0; s >>= 1) {
    if (tid < s) tmp[tid] += tmp[tid + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tid == 0) dst[row] = tmp[0];
}
