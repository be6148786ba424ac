// Texture sampling in software, bit for bit as NVIDIA's texture unit does it. docs/device-services.md states the
// rules. Each entry point gives one channel, so that a kernel pays only for the channels that it uses.
#include "image.h"
#include "texture_blend.h"

// One mipmap level of one channel.
typedef struct {
  u64 address;
  u32 width, height, depth, pitch;
  u32 channel_bytes, texel_bytes, border;
} Level;

INLINE Level open_level(u64 image, u32 channel, u32 index) {
  u32 bytes = FIELD(image, CHANNEL_BYTES);
  Level level = {GLOBAL(u64, image + IMAGE_ADDRESS) + channel * bytes,
                 FIELD(image, WIDTH), FIELD(image, HEIGHT), FIELD(image, DEPTH), FIELD(image, PITCH),
                 bytes, bytes * FIELD(image, CHANNELS), FIELD(image + 4 * channel, BORDER)};
#pragma nounroll
  for (; index; index--) {
    level.address += (u64)level.pitch * level.height * (level.depth * FIELD(image, LAYERS));
    level.width = MAX(level.width / 2, 1u);
    level.height = MAX(level.height / 2, 1u);
    level.depth = MAX(level.depth / 2, 1u);
    level.pitch = (level.width * level.texel_bytes + IMAGE_ROW_ALIGNMENT - 1) & -IMAGE_ROW_ALIGNMENT;
  }
  return level;
}

INLINE u64 address_of(const Level* level, u32 x, u32 y, u32 slice) {
  return level->address + (u64)(slice * level->height + y) * level->pitch + (u64)x * level->texel_bytes;
}

// A channel as it is stored. A negative index stands for the border. There is no branch here, so that a filter's
// four loads are in flight together: a whole word is read, which the padding of rows makes safe.
INLINE u32 load(const Level* level, i32 x, i32 y, i32 slice) {
  u64 at = address_of(level, MAX(x, 0), MAX(y, 0), MAX(slice, 0));
  // LLVM 19 would make a bit-field instruction of `~0u >> (32 - bits)`, which gives 0 for 32 bits.
  u32 texel = GLOBAL(u32, at & ~3ull) >> 8 * (at & 3) & ~(~1u << (8 * level->channel_bytes - 1));
  return pick((x | y | slice) < 0, level->border, texel);
}

// NaNs and denormals count as zero.
INLINE u32 tidy(u32 bits) { return pick((bits << 1) - 0x01000000 <= 0xfe000000, bits, 0); }

// Anything beyond the bound is a whole, even number far outside any texture.
INLINE float to_number(u32 bits) { return CLAMP(__builtin_bit_cast(float, tidy(bits)), -0x1p26f, 0x1p26f); }

INLINE float power_of_two(i32 exponent) { return __builtin_bit_cast(float, (exponent + 127) << 23); }

// The texels on either side of a coordinate, and the second one's weight in 256ths.
typedef struct {
  i32 first, second;
  u32 weight;
} Span;

// In the modes that repeat, `index` is at most one texel outside a period.
INLINE i32 resolve(i32 index, i32 size, u32 mode) {
  index = pick(mode == MODE_MIRROR, MIN(index, 2 * size - 1 - index), index);
  i32 before = pick(mode == MODE_WRAP, size - 1, 0), after = size - 1 - before;
  i32 outside = pick(mode == MODE_BORDER, -1, pick(index < 0, before, after));
  return pick((u32)index < (u32)size, index, outside);
}

// `precision` is the number of fraction bits that a normalised coordinate keeps, or 0 if it counts texels.
// A `centred` coordinate runs from -1 to 1. Every float operation here is exact.
INLINE Span span(u32 coordinate, u32 size, u32 mode, i32 precision, bool centred, bool linear) {
  i32 place;  // in 512ths of a texel
  if (precision) {
    i32 period_bits = precision + (mode == MODE_MIRROR);
    float one = power_of_two(precision);
    float fixed = FLOOR(to_number(coordinate) * power_of_two(precision - centred)) + centred * one / 2;
    float periods = FLOOR(fixed * power_of_two(-period_bits)) * power_of_two(period_bits);
    i32 reduced = pick(mode == MODE_WRAP || mode == MODE_MIRROR, fixed - periods, CLAMP(fixed, -one, 2 * one));
    place = (i64)reduced * (i32)size >> (precision - 9);
  } else {
    place = FLOOR(CLAMP(to_number(coordinate), -0x1p19f, 0x1p19f) * 512);
  }
  i32 steps = pick(linear, ((place + 1) >> 1) - 128, place >> 9 << 8);
  bool is_clamped = (mode == MODE_CLAMP) & ((u32)steps >= (size - 1) * 256);
  i32 first = steps >> 8;
  return (Span){resolve(first, size, mode), resolve(first + 1, size, mode), pick(is_clamped, 0, steps & 255)};
}

// Where a read falls, before it is fitted to a level.
typedef struct {
  u32 shape, x, y, z, layer;
} Place;

// The code before the instruction has scaled the direction so that its longest component is 1.
INLINE Place on_cube(u32 x, u32 y, u32 z, u32 cube) {
  const u32 sign = 0x80000000;
  x = tidy(x), y = tidy(y), z = tidy(z);
  u32 along_x = x << 1, along_y = y << 1, along_z = z << 1;
  if (along_z >= MAX(along_x, along_y))
    return (Place){SHAPE_CUBE, x ^ (z & sign), y ^ sign, 0, 6 * cube + 4 + (z >> 31)};
  if (along_y >= along_x) return (Place){SHAPE_CUBE, x, z ^ (y & sign), 0, 6 * cube + 2 + (y >> 31)};
  return (Place){SHAPE_CUBE, z ^ (~x & sign), y ^ sign, 0, 6 * cube + (x >> 31)};
}

INLINE Place place_in(u64 image, u32 shape, u32 x, u32 y, u32 z, u32 layer) {
  u32 layers = FIELD(image, LAYERS);
  if (shape == SHAPE_CUBE) return on_cube(x, y, z, MIN(layer & 0xffff, layers / 6 - 1));
  return (Place){shape, x, y, z, MIN(layer & 0xffff, layers - 1)};
}

typedef struct {
  Span x, y, z;
} Footprint;

INLINE Footprint footprint(u64 image, const Level* level, Place place, bool linear) {
  u32 side = MAX(level->width, level->height);
  i32 precision = 21 + ((side > 8192) | (level->depth > 4096)) + (side > 65536);
  if (!(FIELD(image, FLAGS) & FLAG_NORMALISED)) precision = 0;
  bool centred = place.shape == SHAPE_CUBE;
  Footprint at = {span(place.x, level->width, FIELD(image, MODES), precision, centred, linear), {}, {place.layer}};
  if (place.shape != SHAPE_LINE)
    at.y = span(place.y, level->height, FIELD(image + 4, MODES), precision, centred, linear);
  if (place.shape == SHAPE_VOLUME)
    at.z = span(place.z, level->depth, FIELD(image + 8, MODES), precision, false, linear);
  return at;
}

// The descriptor, or 0 if the read gives zero.
INLINE u64 find_texture(u64 services, u32 handle, u32 shape, u32 channel, u32 forbidden_flags) {
  u64 image = find_image(services, handle);
  if (!image) return 0;
  bool reaches = (FIELD(image, SHAPE) == shape) & (channel < FIELD(image, CHANNELS));
  return reaches && !(FIELD(image, FLAGS) & forbidden_flags) ? image : 0;
}

// In 256ths of a level.
INLINE u32 choose_level(u64 image, u32 lod) {
  i32 wanted = (i32)(CLAMP(to_number(lod), -64.0f, 64.0f) * 256) + (i32)FIELD(image, LEVEL_BIAS);
  u32 level = CLAMP(wanted, (i32)FIELD(image, LEVEL_MIN), (i32)FIELD(image, LEVEL_MAX));
  return FIELD(image, FLAGS) & FLAG_LINEAR_LEVELS ? level : (level + 128) & ~255;
}

// TEX and TXD. The coordinates and `lod` are floats.
OUTLINED u32 redden_texture_sample(u64 services, u32 handle, u32 shape, u32 channel, u32 x, u32 y, u32 z, u32 layer,
                                   u32 lod) {
  u64 image = find_texture(services, handle, shape, channel, FLAG_FETCH_ONLY);
  if (!image) return 0;
  u32 flags = FIELD(image, FLAGS), chosen = FIELD(image, LEVEL_MAX) ? choose_level(image, lod) : 0;
  Format format = {FIELD(image, KIND), FIELD(image, CHANNEL_BYTES)};
  Place place = place_in(image, shape, x, y, z, layer);
  if (!(flags & (FLAG_LINEAR | FLAG_LINEAR_LEVELS))) {
    Level level = open_level(image, channel, chosen / 256);
    Footprint at = footprint(image, &level, place, false);
    return convert(format, load(&level, at.x.first, at.y.first, at.z.first));
  }
  Blend blend = {};
#pragma nounroll
  for (u32 coarser = 0; coarser <= (chosen % 256 != 0); coarser++) {
    Level level = open_level(image, channel, chosen / 256 + coarser);
    Footprint at = footprint(image, &level, place, flags & FLAG_LINEAR);
    u32 share = coarser ? chosen % 256 : 256 - chosen % 256, far_share = (share * at.z.weight + 127) / 256;
#pragma nounroll
    for (u32 far = 0; far <= (at.z.weight != 0); far++) {
      i32 slice = far ? at.z.second : at.z.first;
      // A neighbour with no weight along an axis is replaced by the texel itself, so its NaN cannot spread.
      i32 right = at.x.weight ? at.x.second : at.x.first, lower = at.y.weight ? at.y.second : at.y.first;
      Quad texels = {load(&level, at.x.first, at.y.first, slice), load(&level, right, at.y.first, slice),
                     load(&level, at.x.first, lower, slice), load(&level, right, lower, slice)};
      add_quad(&blend, format, texels, split(far ? far_share : share - far_share, at.x.weight, at.y.weight));
    }
  }
  return finish(&blend, format);
}

// Goes before a TXD, which is then an ordinary sample.
void redden_texture_check_gradients(u64 services, u32 handle) {
  u64 image = find_image(services, handle);
  if (image && FIELD(image, FLAGS) & FLAG_HEEDS_GRADIENTS) raise(services, FAULT_GRADIENT);
}

// TLD4: one of the four texels that filtering would blend, anticlockwise from the lower left.
OUTLINED u32 redden_texture_gather(u64 services, u32 handle, u32 shape, u32 channel, u32 x, u32 y, u32 z, u32 layer,
                                   u32 corner) {
  u64 image = find_texture(services, handle, shape, channel, FLAG_FETCH_ONLY);
  if (!image) return 0;
  Level level = open_level(image, channel, 0);
  Footprint at = footprint(image, &level, place_in(image, shape, x, y, z, layer), true);
  u32 texel = load(&level, corner == 1 || corner == 2 ? at.x.second : at.x.first,
                   corner < 2 ? at.y.second : at.y.first, at.z.first);
  Format format = {FIELD(image, KIND), FIELD(image, CHANNEL_BYTES)};
  if (format.kind == KIND_UNSIGNED || format.kind == KIND_SIGNED) return convert(format, texel);
  Blend blend = {};
  add_quad(&blend, format, (Quad){texel, texel, texel, texel}, (Quad){256, 0, 0, 0});
  return finish(&blend, format);
}

// TLD. The coordinates and the level are integers, and whatever lies outside the texture is zero.
u32 redden_texture_fetch(u64 services, u32 handle, u32 shape, u32 channel, u32 x, u32 y, u32 z, u32 layer,
                         u32 index) {
  u64 image = find_texture(services, handle, shape, channel, 0);
  if (!image || (index && index >= FIELD(image, LEVELS))) return 0;
  Level level = open_level(image, channel, index);
  if ((x >= level.width) | (y >= level.height) | (z >= level.depth) | (layer >= FIELD(image, LAYERS))) return 0;
  u64 at = address_of(&level, x, y, z + layer);
  if (level.channel_bytes == 4) return GLOBAL(u32, at);
  u32 texel = level.channel_bytes == 2 ? GLOBAL(u16, at) : GLOBAL(u8, at);
  return convert((Format){FIELD(image, KIND), level.channel_bytes}, texel);
}

// TXQ: a level's width, height or depth, or with `which` 3 the number of levels.
u32 redden_texture_size(u64 services, u32 handle, u32 which, u32 index) {
  u64 image = find_image(services, handle);
  if (!image) return 0;
  if (which == 3) return FIELD(image, LEVELS);
  u32 size = FIELD(image + 4 * which, REPORTED_SIZE), shape = FIELD(image, SHAPE);
  return which < (shape == SHAPE_CUBE ? 2 : shape) ? MAX(size >> MIN(index, 31u), 1u) : size;
}
