// == gather: HIP's counts a texture's components from one, and its form with a pointer reads a cube map
// Replaces: tex2Dgather
#ifdef __HIPCC__
template <class T> static __device__ T tex2Dgather(hipTextureObject_t texture, float x, float y, int component = 0) {
  auto image = (unsigned __attribute__((address_space(4)))*)texture, sampler = image + HIP_SAMPLER_OBJECT_OFFSET_DWORD;
  float __attribute__((ext_vector_type(2))) at = {x, y};
  // Unless the sampler filters, ROCm first rounds the position down, and so is off by half a texel.
  if (!(sampler[2] >> 20 & 1)) {
    bool in_texels = sampler[0] >> 15 & 1;
    at.x += in_texels ? 0.5f : 0.5f / image[10];
    at.y += in_texels ? 0.5f : 0.5f / ((image[2] >> 14 & 0x3fff) + 1);
  }
  auto four = component == 0   ? __ockl_image_gather4r_2D(image, sampler, at)
              : component == 1 ? __ockl_image_gather4g_2D(image, sampler, at)
              : component == 2 ? __ockl_image_gather4b_2D(image, sampler, at)
                               : __ockl_image_gather4a_2D(image, sampler, at);
  return __hipMapFrom<T>(four);
}
template <class T> static __device__ void tex2Dgather(T* four, hipTextureObject_t texture, float x, float y, int component = 0) {
  *four = tex2Dgather<T>(texture, x, y, component);
}
#endif
