// == compiler: NVRTC's lists of strings are constant throughout, and hipRTC's are not
// Serves: nvrtc{Compile,Create}Program
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
#include <hip/hiprtc.h>
template <class = void> inline hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char* const* options) {
  return hiprtcCompileProgram(program, count, const_cast<const char**>(options));
}
template <class = void>
inline hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* text, const char* name, int count,
                                        const char* const* headers, const char* const* names) {
  return hiprtcCreateProgram(program, text, name, count, const_cast<const char**>(headers), const_cast<const char**>(names));
}
#endif
