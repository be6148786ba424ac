; What RDNA2 does unlike amdgpu.ll.

; s_waitcnt's counters lie in other bits: here 112 is vmcnt(0) lgkmcnt(0).
define internal void @redden.drain.loads() alwaysinline nounwind {
  call void @llvm.amdgcn.s.waitcnt(i32 112)
  ret void
}

; Its dot products are signed on both sides or on neither. An unsigned byte is a signed one, plus 256 if its top bit is set.
define internal i32 @redden.dot(i1 %a_signed, i32 %a, i1 %b_signed, i32 %b, i32 %c) alwaysinline nounwind {
  %signed = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 %c, i1 false)
  %unsigned = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 %c, i1 false)
  %alike = select i1 %a_signed, i32 %signed, i32 %unsigned
  %with_sign = select i1 %a_signed, i32 %a, i32 %b
  %without = select i1 %a_signed, i32 %b, i32 %a
  %shifted = lshr i32 %without, 7
  %tops = and i32 %shifted, 16843009
  %missing = call i32 @llvm.amdgcn.sdot4(i32 %with_sign, i32 %tops, i32 0, i1 false)
  %scaled = shl i32 %missing, 8
  %mixed = add i32 %signed, %scaled
  %differ = xor i1 %a_signed, %b_signed
  %sum = select i1 %differ, i32 %mixed, i32 %alike
  ret i32 %sum
}
