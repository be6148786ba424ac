; What every target may use. Only definitions are taken from these files; LLVM declares intrinsics itself.

define internal i32 @redden.along(i32 %axis, i32 %x, i32 %y, i32 %z) alwaysinline nounwind {
  %is_x = icmp eq i32 %axis, 0
  %is_y = icmp eq i32 %axis, 1
  %y_or_z = select i1 %is_y, i32 %y, i32 %z
  %value = select i1 %is_x, i32 %x, i32 %y_or_z
  ret i32 %value
}

define internal <4 x i32> @redden.bytes(i1 %signed, i32 %word) alwaysinline nounwind {
  %bytes = bitcast i32 %word to <4 x i8>
  %as_signed = sext <4 x i8> %bytes to <4 x i32>
  %as_unsigned = zext <4 x i8> %bytes to <4 x i32>
  %words = select i1 %signed, <4 x i32> %as_signed, <4 x i32> %as_unsigned
  ret <4 x i32> %words
}

define internal i32 @redden.dot(i1 %a_signed, i32 %a, i1 %b_signed, i32 %b, i32 %c) alwaysinline nounwind {
  %as = call <4 x i32> @redden.bytes(i1 %a_signed, i32 %a)
  %bs = call <4 x i32> @redden.bytes(i1 %b_signed, i32 %b)
  %products = mul <4 x i32> %as, %bs
  %dot = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %products)
  %sum = add i32 %dot, %c
  ret i32 %sum
}

; The operations of @redden.reduce.

define internal i32 @redden.add(i32 %x, i32 %y) alwaysinline nounwind {
  %z = add i32 %x, %y
  ret i32 %z
}

define internal i32 @redden.and(i32 %x, i32 %y) alwaysinline nounwind {
  %z = and i32 %x, %y
  ret i32 %z
}

define internal i32 @redden.or(i32 %x, i32 %y) alwaysinline nounwind {
  %z = or i32 %x, %y
  ret i32 %z
}

define internal i32 @redden.xor(i32 %x, i32 %y) alwaysinline nounwind {
  %z = xor i32 %x, %y
  ret i32 %z
}

define internal i32 @redden.umin(i32 %x, i32 %y) alwaysinline nounwind {
  %z = call i32 @llvm.umin.i32(i32 %x, i32 %y)
  ret i32 %z
}

define internal i32 @redden.umax(i32 %x, i32 %y) alwaysinline nounwind {
  %z = call i32 @llvm.umax.i32(i32 %x, i32 %y)
  ret i32 %z
}

define internal i32 @redden.smin(i32 %x, i32 %y) alwaysinline nounwind {
  %z = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  ret i32 %z
}

define internal i32 @redden.smax(i32 %x, i32 %y) alwaysinline nounwind {
  %z = call i32 @llvm.smax.i32(i32 %x, i32 %y)
  ret i32 %z
}

; Each half that is above an infinity in size becomes 0x7fff.
define internal i32 @redden.canonical_nan.v2f16(i32 %pair) alwaysinline nounwind {
  %sizes = and i32 %pair, 2147450879 ; 0x7fff7fff
  %halves = bitcast i32 %sizes to <2 x i16>
  %room = sub <2 x i16> splat (i16 31744), %halves ; 0x7c00
  %spread = ashr <2 x i16> %room, splat (i16 15)
  %nans = bitcast <2 x i16> %spread to i32
  %changes = xor i32 %pair, 2147450879
  %wanted = and i32 %changes, %nans
  %result = xor i32 %pair, %wanted
  ret i32 %result
}
