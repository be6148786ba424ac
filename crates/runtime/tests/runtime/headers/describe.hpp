// Prints what the compiler knows of a type, in the notation that c_type.rs reads.
#include <cstdint>
#include <iostream>
#include <type_traits>
#include <typeinfo>

template <class T> struct Describe;

template <class Qualified> void describe() {
  using T = std::remove_cv_t<Qualified>;
  if constexpr (std::is_void_v<T>) {
    std::cout << " void";
  } else if constexpr (std::is_array_v<T>) {
    std::cout << " array " << std::extent_v<T>;
    describe<std::remove_extent_t<T>>();
  } else if constexpr (std::is_function_v<T>) {
    Describe<T>::function();
  } else if constexpr (std::is_pointer_v<T>) {
    std::cout << (std::is_const_v<std::remove_pointer_t<T>> ? " const" : " pointer");
    describe<std::remove_pointer_t<T>>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::cout << (std::is_integral_v<T> ? " integer " : " float ") << sizeof(T);
  } else if constexpr (requires { sizeof(T); }) {
    std::cout << (std::is_enum_v<T> ? " enum " : " record ") << sizeof(T) << ' ' << typeid(T).name();
  } else {
    std::cout << " opaque";
  }
}

template <class Result, class... Parameters> struct Describe<Result(Parameters...)> {
  static void function() {
    std::cout << " function " << sizeof...(Parameters);
    describe<Result>();
    (describe<Parameters>(), ...);
  }
};

#define TYPE(key, ...) (std::cout << key, describe<__VA_ARGS__>(), std::cout << '\n');
#define CONSTANT(name) (std::cout << #name " " << (std::uint64_t)(name) << '\n');
// Prints nothing if the structure has no such member.
#define MEMBER(key, Structure, member)                                              \
  []<class T>(T*) {                                                                 \
    if constexpr (requires(T value) { value.member; }) {                            \
      std::cout << key " " << __builtin_offsetof(T, member);                        \
      describe<std::remove_reference_t<decltype(std::declval<T&>().member)>>();     \
      std::cout << '\n';                                                            \
    }                                                                               \
  }((Structure*)nullptr);
