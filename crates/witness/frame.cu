// The cubin into which each scene's machine code is written. Its own code only reserves room, registers and a stack.
struct Arguments {
  volatile unsigned *inputs, *records;
  unsigned constants[64];
};

extern "C" __global__ void frame(Arguments arguments) {
  extern __shared__ volatile unsigned slots[];
  volatile unsigned stack[16];
  unsigned live[160];
#pragma unroll
  for (int i = 0; i < 160; ++i) live[i] = arguments.inputs[i];
  stack[live[0] % 16] = slots[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 160; ++i) arguments.records[i] = arguments.inputs[i];
#pragma unroll
  for (int i = 0; i < 160; ++i) arguments.records[i] = live[i];
  slots[threadIdx.x] = stack[live[1] % 16];
}
