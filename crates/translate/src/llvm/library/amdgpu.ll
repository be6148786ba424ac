; The seam for AMDGPU, in wave32.

; The launch.

define internal i32 @redden.thread_id(i32 %axis) alwaysinline nounwind {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %value = call i32 @redden.along(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %value
}

define internal i32 @redden.block_id(i32 %axis) alwaysinline nounwind {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %value = call i32 @redden.along(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %value
}

; The hidden arguments begin with the grid's three words and the block's three half-words.
define internal i32 @redden.grid_dim(i32 %axis) alwaysinline nounwind {
  %hidden = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i32, ptr addrspace(4) %hidden, i32 %axis
  %blocks = load i32, ptr addrspace(4) %field, align 4, !invariant.load !0
  ret i32 %blocks
}

define internal i32 @redden.block_dim(i32 %axis) alwaysinline nounwind {
  %hidden = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr [6 x i16], ptr addrspace(4) %hidden, i32 1, i32 %axis
  %narrow = load i16, ptr addrspace(4) %field, align 2, !invariant.load !0
  %threads = zext i16 %narrow to i32
  ret i32 %threads
}

define internal i32 @redden.lane_id() alwaysinline nounwind {
  %lane = call range(i32 0, 32) i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  ret i32 %lane
}

; The dispatch packet gives the size of all the LDS.
define internal i32 @redden.dynamic_shared_bytes() alwaysinline nounwind {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i32 28
  %all = load i32, ptr addrspace(4) %field, align 4, !invariant.load !0
  %static = call i32 @llvm.amdgcn.groupstaticsize()
  %dynamic = sub i32 %all, %static
  ret i32 %dynamic
}

; The steady counter runs at 100 MHz.
define internal i64 @redden.time() alwaysinline nounwind {
  %ticks = call i64 @llvm.readsteadycounter()
  %nanoseconds = mul i64 %ticks, 10
  ret i64 %nanoseconds
}

define internal void @redden.sleep() alwaysinline nounwind {
  call void @llvm.amdgcn.s.sleep(i32 1)
  ret void
}

; LLVM 22 leaves the blocks after an llvm.trap half compiled.
define internal void @redden.trap() alwaysinline nounwind {
  call void asm sideeffect "s_trap 2", "~{memory}"()
  ret void
}

; Arithmetic.

define internal i32 @redden.abs(i32 %x) alwaysinline nounwind {
  %y = call i32 @llvm.abs.i32(i32 %x, i1 false)
  ret i32 %y
}

define internal float @redden.reciprocal.f32(float %x) alwaysinline nounwind {
  %y = call float @llvm.amdgcn.rcp.f32(float %x)
  ret float %y
}

define internal float @redden.reciprocal_sqrt.f32(float %x) alwaysinline nounwind {
  %y = call float @llvm.amdgcn.rsq.f32(float %x)
  ret float %y
}

define internal float @redden.sqrt.f32(float %x) alwaysinline nounwind {
  %y = call float @llvm.amdgcn.sqrt.f32(float %x)
  ret float %y
}

define internal float @redden.exp2.f32(float %x) alwaysinline nounwind {
  %y = call float @llvm.amdgcn.exp2.f32(float %x)
  ret float %y
}

define internal float @redden.log2.f32(float %x) alwaysinline nounwind {
  %y = call float @llvm.amdgcn.log.f32(float %x)
  ret float %y
}

define internal float @redden.sin.f32(float %x) alwaysinline nounwind {
  %y = call float @llvm.amdgcn.sin.f32(float %x)
  ret float %y
}

define internal float @redden.cos.f32(float %x) alwaysinline nounwind {
  %y = call float @llvm.amdgcn.cos.f32(float %x)
  ret float %y
}

define internal double @redden.reciprocal.f64(double %x) alwaysinline nounwind {
  %y = call double @llvm.amdgcn.rcp.f64(double %x)
  ret double %y
}

define internal double @redden.reciprocal_sqrt.f64(double %x) alwaysinline nounwind {
  %y = call double @llvm.amdgcn.rsq.f64(double %x)
  ret double %y
}

; v_perm_b32 has a byte where PRMT has a nibble, and cannot spread the sign of every byte.
define internal i32 @redden.permute(i32 %low, i32 %high, i32 %selector) alwaysinline nounwind {
  %bytes = call i32 @llvm.amdgcn.perm(i32 0, i32 %selector, i32 16842752) ; 0x01010000
  %even = and i32 %bytes, 983055 ; 0x000f000f
  %shifted = lshr i32 %bytes, 4
  %odd = and i32 %shifted, 251662080 ; 0x0f000f00
  %nibbles = or i32 %even, %odd
  %picks = and i32 %nibbles, 117901063 ; 0x07070707
  %picked = call i32 @llvm.amdgcn.perm(i32 %high, i32 %low, i32 %picks)
  %asked = lshr i32 %nibbles, 3
  %spreads = and i32 %asked, 16843009 ; 0x01010101
  %tops = lshr i32 %picked, 7
  %negative = and i32 %tops, %spreads
  %signs = mul i32 %negative, 255
  %replaced = mul i32 %spreads, 255
  %others = xor i32 %replaced, -1
  %kept = and i32 %picked, %others
  %result = or i32 %kept, %signs
  ret i32 %result
}

; The lanes of a wave.

; Neither costs an instruction. The fence lets lanes see what others stored on the way here.
define internal void @redden.anchor() alwaysinline convergent nounwind {
  fence syncscope("wavefront") acq_rel
  call void @llvm.amdgcn.wave.barrier()
  ret void
}

define internal i32 @redden.ballot(i32 %members, i1 %condition) alwaysinline convergent nounwind {
  %all = call i32 @llvm.amdgcn.ballot.i32(i1 %condition)
  %votes = and i32 %all, %members
  ret i32 %votes
}

define internal i1 @redden.in_any_lane(i1 %condition) alwaysinline convergent nounwind {
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 %condition)
  %any = icmp ne i32 %lanes, 0
  ret i1 %any
}

define internal i32 @redden.shuffle(i32 %members, i32 %value, i32 %lane) alwaysinline convergent nounwind {
  %address = shl i32 %lane, 2
  %result = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %value)
  ret i32 %result
}

; One round for each distinct value. Every lane stays to the end, so the loop is the wave's own.
define internal i32 @redden.match(i32 %members, i32 %value) alwaysinline convergent nounwind {
start:
  %present = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br label %round
round:
  %left = phi i32 [ %present, %start ], [ %rest, %round ]
  %found = phi i32 [ 0, %start ], [ %peers, %round ]
  %leader = call i32 @llvm.cttz.i32(i32 %left, i1 true)
  %key = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 %leader)
  %same = icmp eq i32 %value, %key
  %group = call i32 @llvm.amdgcn.ballot.i32(i1 %same)
  %peers = select i1 %same, i32 %group, i32 %found
  %rest = xor i32 %left, %group
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %round, label %done
done:
  %result = and i32 %peers, %members
  ret i32 %result
}

; A butterfly if the whole wave takes part, and otherwise one round for each lane.
define internal i32 @redden.reduce(i32 %members, i32 %value, ptr %op, i32 %identity) alwaysinline convergent nounwind {
start:
  %wants_all = icmp eq i32 %members, -1
  %willing = call i32 @llvm.amdgcn.ballot.i32(i1 %wants_all)
  %whole = icmp eq i32 %willing, -1
  %present = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br i1 %whole, label %butterfly, label %round
butterfly:
  %other1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %value, i32 353, i32 15, i32 15, i1 true) ; row_xmask:1
  %of2 = call i32 %op(i32 %value, i32 %other1)
  %other2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %of2, i32 354, i32 15, i32 15, i1 true) ; row_xmask:2
  %of4 = call i32 %op(i32 %of2, i32 %other2)
  %other4 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %of4, i32 356, i32 15, i32 15, i1 true) ; row_xmask:4
  %of8 = call i32 %op(i32 %of4, i32 %other4)
  %other8 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %of8, i32 360, i32 15, i32 15, i1 true) ; row_xmask:8
  %of16 = call i32 %op(i32 %of8, i32 %other8)
  %first_row = call i32 @llvm.amdgcn.readlane.i32(i32 %of16, i32 0)
  %second_row = call i32 @llvm.amdgcn.readlane.i32(i32 %of16, i32 16)
  %of32 = call i32 %op(i32 %first_row, i32 %second_row)
  ret i32 %of32
round:
  %left = phi i32 [ %present, %start ], [ %rest, %round ]
  %before = phi i32 [ %identity, %start ], [ %after, %round ]
  %lane = call i32 @llvm.cttz.i32(i32 %left, i1 true)
  %bit = shl i32 1, %lane
  %offered = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 %lane)
  %membership = and i32 %members, %bit
  %counts = icmp ne i32 %membership, 0
  %term = select i1 %counts, i32 %offered, i32 %identity
  %after = call i32 %op(i32 %before, i32 %term)
  %rest = xor i32 %left, %bit
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %round, label %done
done:
  ret i32 %after
}

; Barriers.

; Waits for the wave's loads and its accesses to LDS. 7 is vmcnt(0) lgkmcnt(0).
define internal void @redden.drain.loads() alwaysinline nounwind {
  call void @llvm.amdgcn.s.waitcnt(i32 7)
  ret void
}

; The same, and for its stores. A release fence should, but at the head of a loop LLVM drops the fence's waits when only
; the back edge needs them.
define internal void @redden.drain() alwaysinline nounwind {
  call void @redden.drain.loads()
  call void asm sideeffect "s_waitcnt_vscnt null, 0", ""() memory(inaccessiblemem: readwrite) nounwind
  ret void
}

; To some of LLVM's passes a fence or barrier writes no memory, so they move loads past it, or serve later ones
; from the scalar cache. This may write anywhere, and costs no instruction.
define internal void @redden.clobber() alwaysinline nounwind {
  call void asm sideeffect "", "~{memory}"()
  ret void
}

define internal i32 @redden.barrier(i32 %id) alwaysinline convergent nounwind {
  call void @redden.drain()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @redden.clobber()
  ret i32 0
}

; No cache stands before LDS, so these fences are only for LLVM.
define internal i32 @redden.barrier.shared(i32 %id) alwaysinline convergent nounwind {
  fence syncscope("wavefront") release
  call void @redden.drain.loads()
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("wavefront") acquire
  call void @redden.clobber()
  ret i32 0
}

; The others live in LDS. Word %id holds the threads that have arrived in its low half and the phase in its
; high half, and word 16 + %id counts conditions.
define internal void @redden.barriers.clear(ptr addrspace(3) %words) alwaysinline convergent nounwind {
  store <32 x i32> zeroinitializer, ptr addrspace(3) %words, align 16
  call i32 @redden.barrier(i32 0)
  ret void
}

; Adds once for the wave, and gives all its lanes the old value.
define internal i32 @redden.add_once(ptr addrspace(3) %word, i32 %amount) alwaysinline convergent nounwind {
start:
  %present = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %present, i32 0)
  %leads = icmp eq i32 %rank, 0
  br i1 %leads, label %add, label %done
add:
  %old = atomicrmw add ptr addrspace(3) %word, i32 %amount syncscope("workgroup") monotonic
  br label %done
done:
  %seen = phi i32 [ %old, %add ], [ 0, %start ]
  %shared = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %seen)
  ret i32 %shared
}

; Gives the phase in which the wave arrived. As on NVIDIA's GPUs, a wave counts as 32 threads.
define internal i32 @redden.barrier.arrive(ptr addrspace(3) %words, i32 %id, i32 %threads) alwaysinline convergent nounwind {
start:
  %word = getelementptr i32, ptr addrspace(3) %words, i32 %id
  call void @redden.drain()
  fence syncscope("workgroup") release
  call void @redden.clobber()
  %old = call i32 @redden.add_once(ptr addrspace(3) %word, i32 32)
  %new = add i32 %old, 32
  %arrived = and i32 %new, 65535
  %last = icmp uge i32 %arrived, %threads
  br i1 %last, label %open, label %done
open:
  %next_phase = sub i32 65536, %arrived
  call i32 @redden.add_once(ptr addrspace(3) %word, i32 %next_phase)
  br label %done
done:
  %phase = lshr i32 %old, 16
  ret i32 %phase
}

define internal i32 @redden.barrier.wait(ptr addrspace(3) %words, i32 %id, i32 %threads) alwaysinline convergent nounwind {
start:
  %count = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %threads)
  %everyone = icmp eq i32 %count, 0
  br i1 %everyone, label %hardware, label %arrive
hardware:
  call i32 @redden.barrier(i32 %id)
  ret i32 0
arrive:
  %phase = call i32 @redden.barrier.arrive(ptr addrspace(3) %words, i32 %id, i32 %count)
  %word = getelementptr i32, ptr addrspace(3) %words, i32 %id
  br label %poll
poll:
  call void @redden.sleep()
  %state = load atomic i32, ptr addrspace(3) %word syncscope("workgroup") monotonic, align 4
  %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %state)
  %now = lshr i32 %uniform, 16
  %closed = icmp eq i32 %now, %phase
  br i1 %closed, label %poll, label %done
done:
  fence syncscope("workgroup") acquire
  call void @redden.clobber()
  ret i32 0
}

; The count only ever grows, so it needs no clearing: the answer is its growth between two barriers.
define internal i32 @redden.barrier.count(ptr addrspace(3) %words, i32 %id, i32 %threads, i1 %condition) alwaysinline convergent nounwind {
  %word = getelementptr [16 x i32], ptr addrspace(3) %words, i32 1, i32 %id
  %before = load i32, ptr addrspace(3) %word, align 4
  call i32 @redden.barrier.wait(ptr addrspace(3) %words, i32 %id, i32 %threads)
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %condition)
  %own = call i32 @llvm.ctpop.i32(i32 %votes)
  call i32 @redden.add_once(ptr addrspace(3) %word, i32 %own)
  call i32 @redden.barrier.wait(ptr addrspace(3) %words, i32 %id, i32 %threads)
  %after = load i32, ptr addrspace(3) %word, align 4
  %count = sub i32 %after, %before
  ret i32 %count
}
