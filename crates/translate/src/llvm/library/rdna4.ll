; What RDNA4 does unlike amdgpu.ll.

; Each counter has a wait instruction of its own.
define internal void @redden.drain.loads() alwaysinline nounwind {
  call void @llvm.amdgcn.s.wait.loadcnt(i16 0)
  call void @llvm.amdgcn.s.wait.dscnt(i16 0)
  ret void
}

define internal void @redden.drain() alwaysinline nounwind {
  call void @redden.drain.loads()
  call void @llvm.amdgcn.s.wait.storecnt(i16 0)
  ret void
}
