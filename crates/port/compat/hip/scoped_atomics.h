// == scoped_atomics: <cuda/atomic>, for integers and floats
// Serves: cuda::{atomic,atomic_ref,atomic_thread_fence,memory_order,thread_scope}
// Serves: cuda::thread_scope_{system,device,block,thread} cuda::memory_order_{relaxed,acquire,release,acq_rel,seq_cst}
// Needs: basics
#ifdef __HIPCC__
namespace cuda {
enum thread_scope {
  thread_scope_thread = __HIP_MEMORY_SCOPE_SINGLETHREAD,
  thread_scope_block = __HIP_MEMORY_SCOPE_WORKGROUP,
  thread_scope_device = __HIP_MEMORY_SCOPE_AGENT,
  thread_scope_system = __HIP_MEMORY_SCOPE_SYSTEM,
};
enum memory_order {
  memory_order_relaxed = __ATOMIC_RELAXED,
  memory_order_acquire = __ATOMIC_ACQUIRE,
  memory_order_release = __ATOMIC_RELEASE,
  memory_order_acq_rel = __ATOMIC_ACQ_REL,
  memory_order_seq_cst = __ATOMIC_SEQ_CST,
};
REDDEN_DEVICE void atomic_thread_fence(memory_order, thread_scope scope = thread_scope_system) {
  scope == thread_scope_system ? __threadfence_system() : scope == thread_scope_device ? __threadfence() : __threadfence_block();
}
#define REDDEN_ORDER_IS memory_order order = memory_order_seq_cst
#define REDDEN_FETCH(name, builtin, sign) \
  REDDEN_BOTH T fetch_##name(T value, REDDEN_ORDER_IS) const { return __hip_atomic_fetch_##builtin(at(), sign value, order, Scope); }
#define REDDEN_ASSIGN(name, op) REDDEN_BOTH T operator op##=(T value) const { return fetch_##name(value) op value; }
// `Place` is the value itself, or a reference to it.
template <class T, thread_scope Scope, class Place> struct atomic_base {
  Place place;
  REDDEN_BOTH T* at() const { return const_cast<T*>(&place); }
  REDDEN_BOTH T load(REDDEN_ORDER_IS) const { return __hip_atomic_load(at(), order, Scope); }
  REDDEN_BOTH void store(T value, REDDEN_ORDER_IS) const { __hip_atomic_store(at(), value, order, Scope); }
  REDDEN_BOTH T exchange(T value, REDDEN_ORDER_IS) const { return __hip_atomic_exchange(at(), value, order, Scope); }
  REDDEN_BOTH bool compare_exchange_strong(T& expected, T value, REDDEN_ORDER_IS, memory_order = {}) const {
    if (order == memory_order_relaxed)
      return __hip_atomic_compare_exchange_strong(at(), &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, Scope);
    return __hip_atomic_compare_exchange_strong(at(), &expected, value, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST, Scope);
  }
  REDDEN_BOTH bool compare_exchange_weak(T& expected, T value, REDDEN_ORDER_IS, memory_order = {}) const {
    return compare_exchange_strong(expected, value, order);
  }
  REDDEN_FETCH(add, add, ) REDDEN_FETCH(sub, add, -) REDDEN_FETCH(min, min, ) REDDEN_FETCH(max, max, )
  REDDEN_FETCH(and, and, ) REDDEN_FETCH(or, or, ) REDDEN_FETCH(xor, xor, )
  REDDEN_ASSIGN(add, +) REDDEN_ASSIGN(sub, -) REDDEN_ASSIGN(and, &) REDDEN_ASSIGN(or, |) REDDEN_ASSIGN(xor, ^)
  REDDEN_BOTH operator T() const { return load(); }
  REDDEN_BOTH T operator++() const { return *this += 1; }
  REDDEN_BOTH T operator--() const { return *this -= 1; }
  REDDEN_BOTH T operator++(int) const { return fetch_add(1); }
  REDDEN_BOTH T operator--(int) const { return fetch_sub(1); }
};
template <class T, thread_scope Scope = thread_scope_system> struct atomic : atomic_base<T, Scope, T> {
  atomic() = default;
  __host__ __device__ constexpr atomic(T value) : atomic_base<T, Scope, T>{value} {}
  REDDEN_BOTH T operator=(T value) { return this->store(value), value; }
};
template <class T, thread_scope Scope = thread_scope_system> struct atomic_ref : atomic_base<T, Scope, T&> {
  REDDEN_BOTH explicit atomic_ref(T& value) : atomic_base<T, Scope, T&>{value} {}
  REDDEN_BOTH T operator=(T value) const { return this->store(value), value; }
};
}
#endif
