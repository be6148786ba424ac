// == groups: cooperative groups, with the votes, reductions and scans that HIP's lack
// Replaces: cooperative_groups
// Serves: cooperative_groups::{thread_group,thread_block,thread_block_tile,coalesced_group,grid_group,sync,reduce}
// Serves: cooperative_groups::{this_thread,this_thread_block,this_grid,coalesced_threads}
// Serves: cooperative_groups::{tiled,labeled,binary}_partition
// Serves: cooperative_groups::{inclusive_scan,exclusive_scan,plus,less,greater,bit_and,bit_or,bit_xor,memcpy_async,wait}
// Needs: warp
#ifdef __HIPCC__
#include <hip/hip_cooperative_groups.h>
namespace cooperative_groups {
REDDEN_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
REDDEN_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

// Some lanes of a warp, or with no lanes the whole block.
struct thread_group {
  unsigned lanes, count, rank, group_count, group_rank;
  REDDEN_DEVICE unsigned size() const { return count; }
  REDDEN_DEVICE unsigned num_threads() const { return count; }
  REDDEN_DEVICE unsigned thread_rank() const { return rank; }
  REDDEN_DEVICE unsigned meta_group_size() const { return group_count; }
  REDDEN_DEVICE unsigned meta_group_rank() const { return group_rank; }
  REDDEN_DEVICE void sync() const { lanes ? __syncwarp() : __syncthreads(); }
};
struct thread_block : thread_group {
  static REDDEN_DEVICE void sync() { __syncthreads(); }
  static REDDEN_DEVICE dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static REDDEN_DEVICE dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static REDDEN_DEVICE dim3 group_dim() { return {blockDim.x, blockDim.y, blockDim.z}; }
  static REDDEN_DEVICE dim3 dim_threads() { return group_dim(); }
};
struct grid_group {
  using Count = unsigned long long;
  static REDDEN_DEVICE bool is_valid() { return __ockl_grid_is_valid(); }
  static REDDEN_DEVICE void sync() { __ockl_grid_sync(); }
  static REDDEN_DEVICE Count num_blocks() { return Count(gridDim.x) * gridDim.y * gridDim.z; }
  static REDDEN_DEVICE Count block_rank() { return (Count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static REDDEN_DEVICE Count size() { return num_blocks() * block_size(); }
  static REDDEN_DEVICE Count num_threads() { return size(); }
  static REDDEN_DEVICE Count thread_rank() { return block_rank() * block_size() + rank_in_block(); }
  static REDDEN_DEVICE dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }
  static REDDEN_DEVICE dim3 group_dim() { return dim_blocks(); }
  static REDDEN_DEVICE dim3 block_index() { return thread_block::group_index(); }
};
// `Width` consecutive lanes, or for 0 any lanes.
template <unsigned Width> struct lane_group : thread_group {
  REDDEN_DEVICE unsigned lane_of(unsigned member) const {
    if (Width) return (__lane_id() & -Width) | (member & (Width - 1));
    unsigned left = lanes;
    for (member %= count; member; --member) left &= left - 1;
    return __builtin_ctz(left);
  }
  // From bits for lanes to bits for members.
  REDDEN_DEVICE unsigned by_rank(unsigned bits) const {
    if (Width) return (bits & lanes) >> (__lane_id() & -Width);
    unsigned packed = 0;
    for (unsigned left = lanes, bit = 1; left; left &= left - 1, bit *= 2) packed |= bits & left & -left ? bit : 0;
    return packed;
  }
  REDDEN_DEVICE void sync() const { __syncwarp(); }
  template <class T> REDDEN_DEVICE T shfl(REDDEN_UNSET T x, unsigned member) const { return redden::from_lane(x, lane_of(member)); }
  template <class T> REDDEN_DEVICE T shfl_up(REDDEN_UNSET T x, unsigned delta) const { return shfl(x, rank >= delta ? rank - delta : rank); }
  template <class T> REDDEN_DEVICE T shfl_down(REDDEN_UNSET T x, unsigned delta) const { return shfl(x, rank + delta < count ? rank + delta : rank); }
  template <class T> REDDEN_DEVICE T shfl_xor(REDDEN_UNSET T x, unsigned flips) const { return __shfl_xor_sync(lanes, x, flips, Width); }
  REDDEN_DEVICE int any(int test) const { return __any_sync(lanes, test); }
  REDDEN_DEVICE int all(int test) const { return __all_sync(lanes, test); }
  REDDEN_DEVICE unsigned ballot(int test) const { return by_rank(__ballot(test)); }
  template <class T> REDDEN_DEVICE unsigned match_any(T x) const { return by_rank(__match_any_sync(lanes, x)); }
  template <class T> REDDEN_DEVICE unsigned match_all(T x, int& same) const { return by_rank(__match_all_sync(lanes, x, &same)); }
};
using coalesced_group = lane_group<0>;
template <unsigned Width, class Parent = void> struct thread_block_tile : lane_group<Width> {
  static_assert(Width <= 32, "a tile cannot be wider than a wave");
  static __host__ __device__ constexpr unsigned size() { return Width; }
  static __host__ __device__ constexpr unsigned num_threads() { return Width; }
  REDDEN_DEVICE thread_block_tile(const thread_group& group) : lane_group<Width>{group} {}
};

REDDEN_DEVICE thread_block this_thread_block() { return {{0, block_size(), rank_in_block(), 1, 0}}; }
REDDEN_DEVICE grid_group this_grid() { return {}; }
REDDEN_DEVICE coalesced_group of_lanes(unsigned lanes, unsigned count = 1, unsigned rank = 0) {
  return {{lanes, unsigned(__builtin_popcount(lanes)), __builtin_amdgcn_mbcnt_lo(lanes, 0), count, rank}};
}
REDDEN_DEVICE coalesced_group coalesced_threads() { return of_lanes(__activemask()); }
REDDEN_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned width) {
  unsigned lanes = ~0u >> (32 - width) << (__lane_id() & -width);
  return {lanes, width, parent.rank & (width - 1), (parent.count + width - 1) / width, parent.rank / width};
}
REDDEN_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned width) {
  return of_lanes(__match_any_sync(parent.lanes, parent.rank / width), (parent.count + width - 1) / width, parent.rank / width);
}
template <unsigned Width, class Parent> REDDEN_DEVICE thread_block_tile<Width> tiled_partition(const Parent& parent) {
  return tiled_partition(static_cast<const thread_group&>(parent), Width);
}
REDDEN_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }
template <class T> REDDEN_DEVICE coalesced_group labeled_partition(const thread_group& parent, T label) {
  return of_lanes(__match_any_sync(parent.lanes, label));
}
REDDEN_DEVICE coalesced_group binary_partition(const thread_group& parent, bool test) {
  return of_lanes(parent.lanes & (unsigned(__ballot(test)) ^ (test ? 0 : ~0u)), 2, test);
}
template <class Group> REDDEN_DEVICE void sync(const Group& group) { group.sync(); }
template <class Group> REDDEN_DEVICE void wait(const Group& group) { group.sync(); }
template <class Group> REDDEN_DEVICE void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t at = group.thread_rank(); at < bytes; at += group.size()) ((char*)to)[at] = ((const char*)from)[at];
}

#define REDDEN_FUNCTOR(name, value) template <class T> struct name { REDDEN_DEVICE T operator()(T a, T b) const { return value; } };
REDDEN_FUNCTOR(plus, a + b) REDDEN_FUNCTOR(less, b < a ? b : a) REDDEN_FUNCTOR(greater, a < b ? b : a)
REDDEN_FUNCTOR(bit_and, a & b) REDDEN_FUNCTOR(bit_or, a | b) REDDEN_FUNCTOR(bit_xor, a ^ b)
template <unsigned Width, class T, class Function = plus<T>>
REDDEN_DEVICE T inclusive_scan(const lane_group<Width>& group, T value, Function function = {}) {
  for (unsigned step = 1; step < (Width ? Width : 32); step *= 2) {
    T earlier = group.shfl_up(value, step);
    if (group.rank >= step) value = function(value, earlier);
  }
  return value;
}
template <unsigned Width, class T, class Function = plus<T>>
REDDEN_DEVICE T exclusive_scan(const lane_group<Width>& group, T value, Function function = {}) {
  T earlier = group.shfl_up(inclusive_scan(group, value, function), 1);
  return group.rank ? earlier : T();
}
template <unsigned Width, class T, class Function> REDDEN_DEVICE T reduce(const lane_group<Width>& group, T value, Function function) {
  if (!Width) return redden::reduce(group.lanes, value, function);
  for (unsigned step = Width / 2; step; step /= 2) value = function(value, group.shfl_xor(value, step));
  return value;
}
}
#endif
