; What RDNA2 does unlike amdgpu.ll.

; s_waitcnt's counters lie in other bits.
define internal void @redden.drain() alwaysinline nounwind {
  call void asm sideeffect "s_waitcnt vmcnt(0) lgkmcnt(0)\0As_waitcnt_vscnt null, 0", ""() memory(inaccessiblemem: readwrite) nounwind
  ret void
}
