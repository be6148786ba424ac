.text
.globl test
.p2align 8
.type test,@function
test:
    s_load_b64 s[0:1], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    BODY
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel test
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_wavefront_size32 1
    .amdhsa_group_segment_fixed_size 256
    .amdhsa_private_segment_fixed_size 64
    .amdhsa_enable_private_segment 1
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_next_free_vgpr 48
    .amdhsa_next_free_sgpr 32
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: test
    .symbol: test.kd
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 256
    .private_segment_fixed_size: 64
    .wavefront_size: 32
    .sgpr_count: 32
    .vgpr_count: 48
    .max_flat_workgroup_size: 1024
...
.end_amdgpu_metadata
