constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel void box_blur(read_only image2d_t in, write_only image2d_t out, int radius) {
  int2 position = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0.0f;
  for (int y = -radius; y <= radius; y++)
    for (int x = -radius; x <= radius; x++) sum += read_imagef(in, nearest, position + (int2)(x, y));
  write_imagef(out, position, sum / ((2 * radius + 1) * (2 * radius + 1)));
}

kernel void erode(read_only image2d_t in, write_only image2d_t out) {
  int2 position = (int2)(get_global_id(0), get_global_id(1));
  float4 least = 1.0f;
  for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++) least = fmin(least, read_imagef(in, nearest, position + (int2)(x, y)));
  write_imagef(out, position, least);
}

kernel void resize(read_only image2d_t in, write_only image2d_t out) {
  int2 position = (int2)(get_global_id(0), get_global_id(1));
  float2 where = (convert_float2(position) + 0.5f) / convert_float2(get_image_dim(out));
  write_imagef(out, position, read_imagef(in, smooth, where));
}

kernel void turn(read_only image2d_t in, write_only image2d_t out, float cosine, float sine) {
  float x = get_global_id(0), y = get_global_id(1);
  float2 where = (float2)(cosine * x - sine * y, sine * x + cosine * y) + 0.5f;
  write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), read_imagef(in, bordered, where));
}
