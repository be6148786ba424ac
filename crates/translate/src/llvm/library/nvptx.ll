; The seam for NVPTX.

; The launch.

define internal i32 @redden.thread_id(i32 %axis) alwaysinline nounwind {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %value = call i32 @redden.along(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %value
}

define internal i32 @redden.block_id(i32 %axis) alwaysinline nounwind {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  %value = call i32 @redden.along(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %value
}

define internal i32 @redden.block_dim(i32 %axis) alwaysinline nounwind {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %value = call i32 @redden.along(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %value
}

define internal i32 @redden.grid_dim(i32 %axis) alwaysinline nounwind {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.z()
  %value = call i32 @redden.along(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %value
}

define internal i32 @redden.lane_id() alwaysinline nounwind {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  ret i32 %lane
}

define internal i32 @redden.dynamic_shared_bytes() alwaysinline nounwind {
  %bytes = call i32 asm "mov.u32 $0, %dynamic_smem_size;", "=r"()
  ret i32 %bytes
}

define internal i64 @redden.time() alwaysinline nounwind {
  %nanoseconds = call i64 asm sideeffect "mov.u64 $0, %globaltimer;", "=l"()
  ret i64 %nanoseconds
}

define internal void @redden.sleep() alwaysinline nounwind {
  call void @llvm.nvvm.nanosleep(i32 32)
  ret void
}

define internal void @redden.trap() alwaysinline nounwind {
  call void @llvm.trap()
  ret void
}

; Arithmetic.

; ptxas 13.0 miscompiles an abs that LLVM has narrowed to 16 bits.
define internal i32 @redden.abs(i32 %x) alwaysinline nounwind {
  %y = call i32 asm "sad.s32 $0, $1, 0, 0;", "=r,r"(i32 %x)
  ret i32 %y
}

define internal float @redden.reciprocal.f32(float %x) alwaysinline nounwind {
  %y = call float asm "rcp.approx.ftz.f32 $0, $1;", "=f,f"(float %x)
  ret float %y
}

define internal float @redden.reciprocal_sqrt.f32(float %x) alwaysinline nounwind {
  %y = call float asm "rsqrt.approx.ftz.f32 $0, $1;", "=f,f"(float %x)
  ret float %y
}

define internal float @redden.sqrt.f32(float %x) alwaysinline nounwind {
  %y = call float asm "sqrt.approx.ftz.f32 $0, $1;", "=f,f"(float %x)
  ret float %y
}

define internal float @redden.exp2.f32(float %x) alwaysinline nounwind {
  %y = call float asm "ex2.approx.ftz.f32 $0, $1;", "=f,f"(float %x)
  ret float %y
}

define internal float @redden.log2.f32(float %x) alwaysinline nounwind {
  %y = call float asm "lg2.approx.ftz.f32 $0, $1;", "=f,f"(float %x)
  ret float %y
}

define internal float @redden.sin.f32(float %x) alwaysinline nounwind {
  %whole = call float @llvm.roundeven.f32(float %x)
  %rest = fsub float %x, %whole
  %small = fcmp oeq float %whole, 0.0
  %turn = select i1 %small, float %x, float %rest
  %radians = fmul float %turn, 0x401921FB60000000
  %y = call float asm "sin.approx.ftz.f32 $0, $1;", "=f,f"(float %radians)
  ret float %y
}

define internal float @redden.cos.f32(float %x) alwaysinline nounwind {
  %whole = call float @llvm.roundeven.f32(float %x)
  %turn = fsub float %x, %whole
  %radians = fmul float %turn, 0x401921FB60000000
  %y = call float asm "cos.approx.ftz.f32 $0, $1;", "=f,f"(float %radians)
  ret float %y
}

define internal double @redden.reciprocal.f64(double %x) alwaysinline nounwind {
  %y = call double asm "rcp.approx.ftz.f64 $0, $1;", "=d,d"(double %x)
  ret double %y
}

define internal double @redden.reciprocal_sqrt.f64(double %x) alwaysinline nounwind {
  %y = call double asm "rsqrt.approx.ftz.f64 $0, $1;", "=d,d"(double %x)
  ret double %y
}

define internal i32 @redden.permute(i32 %low, i32 %high, i32 %selector) alwaysinline nounwind {
  %result = call i32 @llvm.nvvm.prmt(i32 %low, i32 %high, i32 %selector)
  ret i32 %result
}

; The lanes of a warp.

define internal void @redden.anchor() alwaysinline convergent nounwind {
  call void asm sideeffect "", "~{memory}"() convergent
  ret void
}

define internal i32 @redden.ballot(i32 %members, i1 %condition) alwaysinline convergent nounwind {
  %all = call i32 @llvm.nvvm.vote.ballot.sync(i32 %members, i1 %condition)
  %votes = and i32 %all, %members
  ret i32 %votes
}

define internal i32 @redden.shuffle(i32 %members, i32 %value, i32 %lane) alwaysinline convergent nounwind {
  %result = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %members, i32 %value, i32 %lane, i32 31)
  ret i32 %result
}

define internal i32 @redden.match(i32 %members, i32 %value) alwaysinline convergent nounwind {
  %peers = call i32 @llvm.nvvm.match.any.sync.i32(i32 %members, i32 %value)
  ret i32 %peers
}

; Barriers. The hardware has them all, so %words goes unused.

define internal i32 @redden.barrier(i32 %id) alwaysinline convergent nounwind {
  call void asm sideeffect "barrier.sync $0;", "r,~{memory}"(i32 %id) convergent
  ret i32 0
}

define internal i32 @redden.barrier.arrive(ptr addrspace(3) %words, i32 %id, i32 %threads) alwaysinline convergent nounwind {
  call void asm sideeffect "barrier.arrive $0, $1;", "r,r,~{memory}"(i32 %id, i32 %threads) convergent
  ret i32 0
}

define internal i32 @redden.barrier.wait(ptr addrspace(3) %words, i32 %id, i32 %threads) alwaysinline convergent nounwind {
  call void asm sideeffect "{ .reg .pred all; setp.eq.u32 all, $1, 0; @all barrier.sync $0; @!all barrier.sync $0, $1; }", "r,r,~{memory}"(i32 %id, i32 %threads) convergent
  ret i32 0
}

define internal i32 @redden.barrier.count(ptr addrspace(3) %words, i32 %id, i32 %threads, i1 %condition) alwaysinline convergent nounwind {
  %word = zext i1 %condition to i32
  %count = call i32 asm sideeffect "{ .reg .pred all, holds; setp.eq.u32 all, $2, 0; setp.ne.u32 holds, $3, 0; @all barrier.red.popc.u32 $0, $1, holds; @!all barrier.red.popc.u32 $0, $1, $2, holds; }", "=&r,r,r,r,~{memory}"(i32 %id, i32 %threads, i32 %word) convergent
  ret i32 %count
}
