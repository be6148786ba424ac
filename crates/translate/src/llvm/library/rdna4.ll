; What RDNA4 does unlike amdgpu.ll.

; Each counter has a wait instruction of its own.
define internal void @redden.drain() alwaysinline nounwind {
  call void asm sideeffect "s_wait_loadcnt_dscnt 0\0As_wait_storecnt 0", ""() memory(inaccessiblemem: readwrite) nounwind
  ret void
}
