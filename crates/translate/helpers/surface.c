// Surfaces. The helper finds the place; the caller makes the access, which has its own size and ordering.
#include "image.h"

// The address of `bytes` bytes at byte `x` of a row, or 0 if the access is to be dropped.
u64 redden_surface_address(u64 services, u32 handle, u32 shape, u32 boundary, u32 bytes, i32 x, i32 y, i32 z,
                           u32 layer) {
  u64 image = find_image(services, handle);
  if (!image) return 0;
  if (x & (bytes - 1)) return raise(services, FAULT_SURFACE_ALIGNMENT), 0;
  u32 pitch = FIELD(image, PITCH), height = FIELD(image, HEIGHT), depth = FIELD(image, DEPTH);
  u32 layers = FIELD(image, LAYERS), own_shape = FIELD(image, SHAPE);
  u32 row = (FIELD(image, WIDTH) * FIELD(image, CHANNELS) * FIELD(image, CHANNEL_BYTES)) & -bytes;
  layer &= 0xffff;
  if (boundary == BOUNDARY_CLAMP) {
    x = CLAMP(x, 0, (i32)(row - bytes));
    y = CLAMP(y, 0, (i32)height - 1);
    z = CLAMP(z, 0, (i32)depth - 1);
    layer = MIN(layer, layers - 1);
  }
  bool reaches = shape == own_shape || (shape == SHAPE_PLANE && own_shape == SHAPE_VOLUME);
  if (reaches & ((u32)x < row) & ((u32)y < height) & ((u32)z < depth) & (layer < layers))
    return GLOBAL(u64, image + IMAGE_ADDRESS) + ((u64)(z + layer) * height + (u32)y) * pitch + (u32)x;
  if (boundary == BOUNDARY_TRAP) raise(services, FAULT_SURFACE_RANGE);
  return 0;
}
