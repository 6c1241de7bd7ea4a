// A team of threads that share the workgroups of a dispatch. team.py, faults.py and libraries.py mirror its
// structures.
//
// The caller works too, and waits only for workgroups that a helper has begun. So a helper that is asleep,
// late or descheduled costs it nothing.

// clock_gettime, syscall, pthread_create, sched_getcpu, sched_getaffinity, pthread_setaffinity_np, sched_yield,
// the seats, whether a caller has the team, when its last dispatch ended, and the work since its last rest.
!team = !llvm.struct<(ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, i32, i64, i64)>
// _setjmp, _longjmp, pthread_getspecific, pthread_setspecific, sigaction, raise, the key under which a thread in
// a dispatch keeps its way out, and for each signal the action that it had before.
!faults = !llvm.struct<(ptr, ptr, ptr, ptr, ptr, ptr, i32, array<32 x ptr>)>
// A thread's state, the CPU that it keeps off (plus one), its handle, its team, its job, and its range of workgroups:
// the first in the low half, and the end in the high half. Seat 0 is the caller's. The padding keeps each on cache
// lines of its own.
!seat = !llvm.struct<(i32, i32, i64, ptr, ptr, i64, array<88 x i8>)>
// A dispatch function, its team, the local memory and its bytes for each thread, and the most threads. Then what
// was measured: nanoseconds for a workgroup, and the totals of nanoseconds, dispatches and threads. Last, the clock
// for that total (0 if nobody is asking), and why it failed: a workgroup's status, or minus a signal. After those,
// the bits of IREE's floating-point mode (MXCSR) that the function runs with.
!export = !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, i64, i32, i32, i32)>
// The export, IREE's environment and dispatch state, the number of seats in use, and the workgroups in a claim.
!job = !llvm.struct<(ptr, ptr, ptr, i64, i64)>
// IREE's own: the workgroup size, the number of constants, and the workgroup count.
!dispatch_state = !llvm.struct<(i32, i32, i16, i16, i32, i32, i16)>
// IREE's own: the workgroup's x, y and z, a gap, the processor, and the local memory with its size.
!workgroup_state = !llvm.struct<(i32, i32, i16, i16, i32, ptr, i32)>

// A helper's states are 0 (not started), 1 (awake), 2 (offered a job), 3 (working) and 4 (asleep).

#x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {
  cpu = "generic", cpu_features = "", target_triple = "x86_64-unknown-unknown-eabi-elf",
  data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
}>

hal.executable public @team { hal.executable.variant public @x86_64 target(#x86_64) {
  hal.executable.export public @introduce ordinal(0) layout(#hal.pipeline.layout<bindings = []>)
  builtin.module {
    llvm.mlir.global internal @faults(#llvm.zero) : !llvm.ptr

    // Takes a `!faults`, and gives the addresses of two functions. IREE promises LLVM that an export's arguments
    // alias nothing, so those are not exports themselves.
    llvm.func @introduce(%faults: !llvm.ptr, %dispatch_at: !llvm.ptr, %on_fault_at: !llvm.ptr) {
      %faults_at = llvm.mlir.addressof @faults : !llvm.ptr
      %dispatch = llvm.mlir.addressof @dispatch : !llvm.ptr
      %on_fault = llvm.mlir.addressof @on_fault : !llvm.ptr
      llvm.store %faults, %faults_at : !llvm.ptr, !llvm.ptr
      llvm.store %dispatch, %dispatch_at : !llvm.ptr, !llvm.ptr
      llvm.store %on_fault, %on_fault_at : !llvm.ptr, !llvm.ptr
      llvm.return
    }

    // IREE calls this for each workgroup in turn. The first call runs them all.
    llvm.func @dispatch(%environment: !llvm.ptr, %state: !llvm.ptr, %workgroup: !llvm.ptr, %export: !llvm.ptr) -> i32 {
      %none = arith.constant 0 : i32
      %zero = arith.constant 0 : i64
      %z_at = llvm.getelementptr %workgroup[0, 2] : (!llvm.ptr) -> !llvm.ptr, !workgroup_state
      %xy = llvm.load %workgroup : !llvm.ptr -> i64
      %z16 = llvm.load %z_at : !llvm.ptr -> i16
      %z = arith.extui %z16 : i16 to i64
      %xyz = arith.ori %xy, %z : i64
      %is_first = arith.cmpi eq, %xyz, %zero : i64
      llvm.cond_br %is_first, ^first, ^verdict
    ^verdict:  // IREE heeds only the last workgroup's
      %failure_at = llvm.getelementptr %export[0, 10] : (!llvm.ptr) -> !llvm.ptr, !export
      %failure = llvm.load %failure_at : !llvm.ptr -> i32
      llvm.return %failure : i32
    ^first:
      %one = arith.constant 1 : i64
      %job = llvm.alloca %one x !job : (i64) -> !llvm.ptr
      %environment_at = llvm.getelementptr %job[0, 1] : (!llvm.ptr) -> !llvm.ptr, !job
      %state_at = llvm.getelementptr %job[0, 2] : (!llvm.ptr) -> !llvm.ptr, !job
      %seats_at = llvm.getelementptr %job[0, 3] : (!llvm.ptr) -> !llvm.ptr, !job
      llvm.store %export, %job : !llvm.ptr, !llvm.ptr
      llvm.store %environment, %environment_at : !llvm.ptr, !llvm.ptr
      llvm.store %state, %state_at : !llvm.ptr, !llvm.ptr
      llvm.store %one, %seats_at : i64, !llvm.ptr

      %team_at = llvm.getelementptr %export[0, 1] : (!llvm.ptr) -> !llvm.ptr, !export
      %team = llvm.load %team_at : !llvm.ptr -> !llvm.ptr
      %counts:3 = func.call @counts(%state) : (!llvm.ptr) -> (i64, i64, i64)
      %plane = arith.muli %counts#0, %counts#1 : i64
      %total = arith.muli %plane, %counts#2 : i64
      %clock_at = llvm.getelementptr %export[0, 9] : (!llvm.ptr) -> !llvm.ptr, !export
      %clock = llvm.load %clock_at : !llvm.ptr -> i32
      %is_timed = arith.cmpi ne, %clock, %none : i32
      scf.if %is_timed {
        %start = func.call @read_clock(%team, %clock) : (!llvm.ptr, i32) -> i64
        func.call @run_all(%team, %job, %total) : (!llvm.ptr, !llvm.ptr, i64) -> ()
        %end = func.call @read_clock(%team, %clock) : (!llvm.ptr, i32) -> i64
        %time_at = llvm.getelementptr %export[0, 6] : (!llvm.ptr) -> !llvm.ptr, !export
        %dispatches_at = llvm.getelementptr %export[0, 7] : (!llvm.ptr) -> !llvm.ptr, !export
        %threads_at = llvm.getelementptr %export[0, 8] : (!llvm.ptr) -> !llvm.ptr, !export
        %elapsed = arith.subi %end, %start : i64
        %seats = llvm.load %seats_at : !llvm.ptr -> i64
        func.call @add(%time_at, %elapsed) : (!llvm.ptr, i64) -> ()
        func.call @add(%dispatches_at, %one) : (!llvm.ptr, i64) -> ()
        func.call @add(%threads_at, %seats) : (!llvm.ptr, i64) -> ()
      } else {
        func.call @run_all(%team, %job, %total) : (!llvm.ptr, !llvm.ptr, i64) -> ()
      }
      llvm.br ^verdict
    }

    func.func private @run_all(%team: !llvm.ptr, %job: !llvm.ptr, %total: i64) {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %export = llvm.load %job : !llvm.ptr -> !llvm.ptr
      %most_at = llvm.getelementptr %export[0, 4] : (!llvm.ptr) -> !llvm.ptr, !export
      %most = llvm.load %most_at : !llvm.ptr -> i64
      %possible = arith.minsi %most, %total : i64
      %has_several = arith.cmpi sgt, %possible, %one : i64
      %longest_range = arith.constant 0x40000000 : i64
      %fits_a_seat = arith.cmpi slt, %total, %longest_range : i64
      %can_share = arith.andi %has_several, %fits_a_seat : i1
      scf.if %can_share {
        func.call @run_paced(%team, %job, %total, %most) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
      } else {
        func.call @run_alone(%job, %zero, %total) : (!llvm.ptr, i64, i64) -> ()
      }
      return
    }

    func.func private @run_alone(%job: !llvm.ptr, %from: i64, %to: i64) {
      %work = llvm.mlir.addressof @run_in_turn : !llvm.ptr
      %done = func.call @guarded(%work, %job, %from, %to) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64
      return
    }

    llvm.func @run_in_turn(%job: !llvm.ptr, %from: i64, %to: i64) -> i64 {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      scf.for %workgroup = %from to %to step %one : i64 {
        func.call @run(%job, %zero, %workgroup) : (!llvm.ptr, i64, i64) -> ()
      }
      %done = arith.subi %to, %from : i64
      llvm.return %done : i64
    }

    // Alone or shared, by how long a workgroup took last time. It measures that time anew.
    func.func private @run_paced(%team: !llvm.ptr, %job: !llvm.ptr, %total: i64, %most: i64) {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %least_to_share = arith.constant 6000 : i64
      %export = llvm.load %job : !llvm.ptr -> !llvm.ptr
      %pace_at = llvm.getelementptr %export[0, 5] : (!llvm.ptr) -> !llvm.ptr, !export
      %last_pace = llvm.load %pace_at : !llvm.ptr -> i64
      %start = func.call @now(%team) : (!llvm.ptr) -> i64

      // Sizes may have grown since, so a dispatch that seems small times its first workgroup.
      %guess = arith.muli %last_pace, %total : i64
      %seems_small = arith.cmpi slt, %guess, %least_to_share : i64
      %from, %pace = scf.if %seems_small -> (i64, i64) {
        func.call @run_alone(%job, %zero, %one) : (!llvm.ptr, i64, i64) -> ()
        %probed = func.call @now(%team) : (!llvm.ptr) -> i64
        %took = arith.subi %probed, %start : i64
        scf.yield %one, %took : i64, i64
      } else {
        scf.yield %zero, %last_pace : i64, i64
      }

      %left = arith.subi %total, %from : i64
      %work = arith.muli %pace, %left : i64
      %seats = arith.minsi %most, %left : i64
      %is_large = arith.cmpi sge, %work, %least_to_share : i64
      %has_seats = arith.cmpi sgt, %seats, %one : i64
      %wants = arith.andi %is_large, %has_seats : i1
      %free = arith.constant 0 : i32
      %taken = arith.constant 1 : i32
      %taken_at = llvm.getelementptr %team[0, 8] : (!llvm.ptr) -> !llvm.ptr, !team
      // If another caller has the team, this one works alone.
      %shares = scf.if %wants -> i1 {
        %won = func.call @change(%taken_at, %free, %taken) : (!llvm.ptr, i32, i32) -> i1
        scf.yield %won : i1
      } else {
        scf.yield %wants : i1
      }

      %new_pace = scf.if %shares -> i64 {
        %seats_at = llvm.getelementptr %job[0, 3] : (!llvm.ptr) -> !llvm.ptr, !job
        llvm.store %seats, %seats_at : i64, !llvm.ptr
        %batch_at = llvm.getelementptr %job[0, 4] : (!llvm.ptr) -> !llvm.ptr, !job
        %batch = func.call @batch(%pace) : (i64) -> i64
        llvm.store %batch, %batch_at : i64, !llvm.ptr
        %rouses = func.call @is_worth_waking(%team, %start, %work) : (!llvm.ptr, i64, i64) -> i1
        func.call @deal(%team, %seats, %from, %left) : (!llvm.ptr, i64, i64, i64) -> ()
        scf.for %number = %one to %seats step %one : i64 {
          func.call @offer(%team, %number, %job, %rouses) : (!llvm.ptr, i64, !llvm.ptr, i1) -> ()
        }
        %began = func.call @now(%team) : (!llvm.ptr) -> i64
        %done = func.call @drain(%job, %zero) : (!llvm.ptr, i64) -> i64
        %drained = func.call @now(%team) : (!llvm.ptr) -> i64
        scf.for %number = %one to %seats step %one : i64 {
          func.call @recall(%team, %number, %drained) : (!llvm.ptr, i64, i64) -> ()
        }
        %joined = func.call @now(%team) : (!llvm.ptr) -> i64
        %ended_at = llvm.getelementptr %team[0, 9] : (!llvm.ptr) -> !llvm.ptr, !team
        llvm.store %joined, %ended_at : i64, !llvm.ptr
        llvm.store %free, %taken_at atomic release <alignment = 4> : i32, !llvm.ptr
        %own_time = arith.subi %drained, %began : i64
        %did_none = arith.cmpi eq, %done, %zero : i64
        %divisor = arith.maxsi %done, %one : i64
        %own_pace = arith.divui %own_time, %divisor : i64
        %known = arith.select %did_none, %pace, %own_pace : i64
        scf.yield %known : i64
      } else {
        func.call @run_alone(%job, %from, %total) : (!llvm.ptr, i64, i64) -> ()
        %finished = func.call @now(%team) : (!llvm.ptr) -> i64
        %elapsed = arith.subi %finished, %start : i64
        %own_pace = arith.divui %elapsed, %total : i64
        scf.yield %own_pace : i64
      }
      llvm.store %new_pace, %pace_at : i64, !llvm.ptr
      return
    }

    // Waking a thread costs the caller some microseconds. It pays for a long dispatch, or a run of short ones.
    func.func private @is_worth_waking(%team: !llvm.ptr, %now: i64, %work: i64) -> i1 {
      %zero = arith.constant 0 : i64
      %least_to_wake = arith.constant 80000 : i64
      %patience = func.call @patience() : () -> i64
      %ended_at = llvm.getelementptr %team[0, 9] : (!llvm.ptr) -> !llvm.ptr, !team
      %streak_at = llvm.getelementptr %team[0, 10] : (!llvm.ptr) -> !llvm.ptr, !team
      %ended = llvm.load %ended_at : !llvm.ptr -> i64
      %streak = llvm.load %streak_at : !llvm.ptr -> i64
      %rest = arith.subi %now, %ended : i64
      %rested = arith.cmpi sgt, %rest, %patience : i64
      %before = arith.select %rested, %zero, %streak : i64
      %after = arith.addi %before, %work : i64
      llvm.store %after, %streak_at : i64, !llvm.ptr
      %is_worth = arith.cmpi sge, %after, %least_to_wake : i64
      return %is_worth : i1
    }

    // How many nanoseconds a helper looks for another job before it sleeps.
    func.func private @patience() -> i64 {
      %nanoseconds = arith.constant 300000 : i64
      return %nanoseconds : i64
    }

    // Each seat gets a run of neighbouring workgroups, so that a core meets its own data in the next dispatch.
    func.func private @deal(%team: !llvm.ptr, %seats: i64, %from: i64, %count: i64) {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      scf.for %number = %zero to %seats step %one iter_args(%first = %from) -> i64 : i64 {
        %seat = func.call @seat(%team, %number) : (!llvm.ptr, i64) -> !llvm.ptr
        %served = arith.addi %number, %one : i64
        %scaled = arith.muli %served, %count : i64
        %padded = arith.addi %scaled, %seats : i64
        %rounded = arith.subi %padded, %one : i64
        %dealt = arith.divui %rounded, %seats : i64
        %end = arith.addi %from, %dealt : i64
        %half = arith.constant 32 : i64
        %high = arith.shli %end, %half : i64
        %range = arith.ori %high, %first : i64
        %range_at = llvm.getelementptr %seat[0, 5] : (!llvm.ptr) -> !llvm.ptr, !seat
        llvm.store %range, %range_at : i64, !llvm.ptr
        scf.yield %end : i64
      }
      return
    }

    // Run a seat's own workgroups, and then any that the others have not begun. Gives how many that was.
    func.func private @drain(%job: !llvm.ptr, %own: i64) -> i64 {
      %work = llvm.mlir.addressof @run_claimed : !llvm.ptr
      %seats_at = llvm.getelementptr %job[0, 3] : (!llvm.ptr) -> !llvm.ptr, !job
      %seats = llvm.load %seats_at : !llvm.ptr -> i64
      %done = func.call @guarded(%work, %job, %own, %seats) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64
      return %done : i64
    }

    llvm.func @run_claimed(%job: !llvm.ptr, %own: i64, %seats: i64) -> i64 {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %export = llvm.load %job : !llvm.ptr -> !llvm.ptr
      %team_at = llvm.getelementptr %export[0, 1] : (!llvm.ptr) -> !llvm.ptr, !export
      %team = llvm.load %team_at : !llvm.ptr -> !llvm.ptr
      %batch_at = llvm.getelementptr %job[0, 4] : (!llvm.ptr) -> !llvm.ptr, !job
      %batch = llvm.load %batch_at : !llvm.ptr -> i64
      %done = scf.for %turn = %zero to %seats step %one iter_args(%before = %zero) -> i64 : i64 {
        %onward = arith.addi %own, %turn : i64
        %number = arith.remui %onward, %seats : i64
        %seat = func.call @seat(%team, %number) : (!llvm.ptr, i64) -> !llvm.ptr
        %range_at = llvm.getelementptr %seat[0, 5] : (!llvm.ptr) -> !llvm.ptr, !seat
        %is_own = arith.cmpi eq, %turn, %zero : i64
        %after:3 = scf.while (%count = %before) : (i64) -> (i64, i64, i64) {
          %claimed:2 = func.call @claim(%range_at, %batch, %is_own) : (!llvm.ptr, i64, i1) -> (i64, i64)
          %exists = arith.cmpi slt, %claimed#0, %claimed#1 : i64
          scf.condition(%exists) %count, %claimed#0, %claimed#1 : i64, i64, i64
        } do {
        ^bb0(%count: i64, %from: i64, %to: i64):
          scf.for %workgroup = %from to %to step %one : i64 {
            func.call @run(%job, %own, %workgroup) : (!llvm.ptr, i64, i64) -> ()
          }
          %ran = arith.subi %to, %from : i64
          %more = arith.addi %count, %ran : i64
          scf.yield %more : i64
        }
        scf.yield %after#0 : i64
      }
      llvm.return %done : i64
    }

    // A seat's owner claims from the front of its range and others from the back, so that they write far apart.
    func.func private @claim(%range_at: !llvm.ptr, %count: i64, %is_own: i1) -> (i64, i64) {
      %zero = arith.constant 0 : i64
      %half = arith.constant 32 : i64
      %low_bits = arith.constant 0xFFFFFFFF : i64
      %high_count = arith.shli %count, %half : i64
      %from_back = arith.subi %zero, %high_count : i64
      %change = arith.select %is_own, %count, %from_back : i64
      %range = llvm.atomicrmw add %range_at, %change monotonic : !llvm.ptr, i64
      %first = arith.andi %range, %low_bits : i64
      %end = arith.shrsi %range, %half : i64
      %after_front = arith.addi %first, %count : i64
      %before_back = arith.subi %end, %count : i64
      %front_end = arith.minsi %after_front, %end : i64
      %back_first = arith.maxsi %before_back, %first : i64
      %from = arith.select %is_own, %first, %back_first : i64
      %to = arith.select %is_own, %front_end, %end : i64
      return %from, %to : i64, i64
    }

    // How many workgroups to claim at once. A claim may wait some hundred nanoseconds for another core's cache.
    func.func private @batch(%pace: i64) -> i64 {
      %one = arith.constant 1 : i64
      %nanoseconds = arith.constant 3000 : i64
      %least_pace = arith.constant 30 : i64
      %divisor = arith.maxsi %pace, %least_pace : i64
      %fitting = arith.divui %nanoseconds, %divisor : i64
      %batch = arith.maxsi %fitting, %one : i64
      return %batch : i64
    }

    // One workgroup, in the local memory of a seat.
    func.func private @run(%job: !llvm.ptr, %seat: i64, %workgroup: i64) {
      %environment_at = llvm.getelementptr %job[0, 1] : (!llvm.ptr) -> !llvm.ptr, !job
      %state_at = llvm.getelementptr %job[0, 2] : (!llvm.ptr) -> !llvm.ptr, !job
      %export = llvm.load %job : !llvm.ptr -> !llvm.ptr
      %environment = llvm.load %environment_at : !llvm.ptr -> !llvm.ptr
      %state = llvm.load %state_at : !llvm.ptr -> !llvm.ptr
      %memory_at = llvm.getelementptr %export[0, 2] : (!llvm.ptr) -> !llvm.ptr, !export
      %bytes_at = llvm.getelementptr %export[0, 3] : (!llvm.ptr) -> !llvm.ptr, !export
      %function = llvm.load %export : !llvm.ptr -> !llvm.ptr
      %memory = llvm.load %memory_at : !llvm.ptr -> !llvm.ptr
      %bytes = llvm.load %bytes_at : !llvm.ptr -> i64
      %offset = arith.muli %seat, %bytes : i64
      %local = llvm.getelementptr %memory[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8

      %counts:3 = func.call @counts(%state) : (!llvm.ptr) -> (i64, i64, i64)
      %x64 = arith.remui %workgroup, %counts#0 : i64
      %row = arith.divui %workgroup, %counts#0 : i64
      %y64 = arith.remui %row, %counts#1 : i64
      %z64 = arith.divui %row, %counts#1 : i64
      %x = arith.trunci %x64 : i64 to i32
      %y = arith.trunci %y64 : i64 to i32
      %z = arith.trunci %z64 : i64 to i16
      %size = arith.trunci %bytes : i64 to i32
      %blank = llvm.mlir.zero : !workgroup_state
      %with_x = llvm.insertvalue %x, %blank[0] : !workgroup_state
      %with_y = llvm.insertvalue %y, %with_x[1] : !workgroup_state
      %with_z = llvm.insertvalue %z, %with_y[2] : !workgroup_state
      %with_memory = llvm.insertvalue %local, %with_z[5] : !workgroup_state
      %whole = llvm.insertvalue %size, %with_memory[6] : !workgroup_state
      %one = arith.constant 1 : i64
      %given = llvm.alloca %one x !workgroup_state {alignment = 16} : (i64) -> !llvm.ptr
      llvm.store %whole, %given : !workgroup_state, !llvm.ptr

      %status = llvm.call %function(%environment, %state, %given) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
      %none = arith.constant 0 : i32
      %failed = arith.cmpi ne, %status, %none : i32
      scf.if %failed {
        func.call @fail(%job, %status) : (!llvm.ptr, i32) -> ()
      }
      return
    }

    // `work(job, a, b)`, which gives a count. If it divides by zero or touches no memory of ours, the job fails.
    func.func private @guarded(%work: !llvm.ptr, %job: !llvm.ptr, %a: i64, %b: i64) -> i64 {
      %zero = arith.constant 0 : i64
      %null = llvm.mlir.zero : !llvm.ptr
      %export = llvm.load %job : !llvm.ptr -> !llvm.ptr
      %mask_at = llvm.getelementptr %export[0, 11] : (!llvm.ptr) -> !llvm.ptr, !export
      %mask = llvm.load %mask_at : !llvm.ptr -> i32
      %done = llvm.call @in_mode(%mask, %work, %job, %a, %b) : (i32, !llvm.ptr, !llvm.ptr, i64, i64) -> i64
      func.call @set_way_out(%null) : (!llvm.ptr) -> ()
      %crashed = arith.cmpi slt, %done, %zero : i64
      scf.if %crashed {
        %reason = arith.trunci %done : i64 to i32
        func.call @fail(%job, %reason) : (!llvm.ptr, i32) -> ()
      }
      %count = arith.maxsi %done, %zero : i64
      return %count : i64
    }

    llvm.func @in_mode(%mask: i32, %work: !llvm.ptr, %job: !llvm.ptr, %a: i64, %b: i64) -> i64 {
      %one = arith.constant 1 : i32
      %mode_at = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
      llvm.call_intrinsic "llvm.x86.sse.stmxcsr"(%mode_at) : (!llvm.ptr) -> ()
      %before = llvm.load %mode_at : !llvm.ptr -> i32
      %during = arith.andi %before, %mask : i32
      llvm.store %during, %mode_at : i32, !llvm.ptr
      llvm.call_intrinsic "llvm.x86.sse.ldmxcsr"(%mode_at) : (!llvm.ptr) -> ()
      %done = llvm.call @attempt(%work, %job, %a, %b) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64
      llvm.store %before, %mode_at : i32, !llvm.ptr
      llvm.call_intrinsic "llvm.x86.sse.ldmxcsr"(%mode_at) : (!llvm.ptr) -> ()
      llvm.return %done : i64
    }

    // Or minus the signal. LLVM does not know that _setjmp returns twice, so nothing is used after the second.
    llvm.func @attempt(%work: !llvm.ptr, %job: !llvm.ptr, %a: i64, %b: i64) -> i64 attributes {no_inline} {
      %none = arith.constant 0 : i32
      %words = arith.constant 32 : i32
      %way_out = llvm.alloca %words x i64 : (i32) -> !llvm.ptr
      %faults_at = llvm.mlir.addressof @faults : !llvm.ptr
      %faults = llvm.load %faults_at : !llvm.ptr -> !llvm.ptr
      %setjmp = llvm.load %faults : !llvm.ptr -> !llvm.ptr
      %reason = llvm.call %setjmp(%way_out) : !llvm.ptr, (!llvm.ptr) -> i32
      %is_first = arith.cmpi eq, %reason, %none : i32
      llvm.cond_br %is_first, ^work, ^crashed
    ^work:
      func.call @set_way_out(%way_out) : (!llvm.ptr) -> ()
      %done = llvm.call %work(%job, %a, %b) : !llvm.ptr, (!llvm.ptr, i64, i64) -> i64
      llvm.return %done : i64
    ^crashed:
      %wide = arith.extsi %reason : i32 to i64
      llvm.return %wide : i64
    }

    func.func private @set_way_out(%way_out: !llvm.ptr) {
      %faults_at = llvm.mlir.addressof @faults : !llvm.ptr
      %faults = llvm.load %faults_at : !llvm.ptr -> !llvm.ptr
      %set_at = llvm.getelementptr %faults[0, 3] : (!llvm.ptr) -> !llvm.ptr, !faults
      %key_at = llvm.getelementptr %faults[0, 6] : (!llvm.ptr) -> !llvm.ptr, !faults
      %set = llvm.load %set_at : !llvm.ptr -> !llvm.ptr
      %key = llvm.load %key_at : !llvm.ptr -> i32
      %error = llvm.call %set(%key, %way_out) : !llvm.ptr, (i32, !llvm.ptr) -> i32
      return
    }

    // The signal handler. A thread in a dispatch resumes in _longjmp, with its mask and floating-point mode
    // restored. Any other gets the action from before ours.
    llvm.func @on_fault(%signal: i32, %info: !llvm.ptr, %context: !llvm.ptr) {
      %none = arith.constant 0 : i32
      %null = llvm.mlir.zero : !llvm.ptr
      %faults_at = llvm.mlir.addressof @faults : !llvm.ptr
      %faults = llvm.load %faults_at : !llvm.ptr -> !llvm.ptr
      %get_at = llvm.getelementptr %faults[0, 2] : (!llvm.ptr) -> !llvm.ptr, !faults
      %key_at = llvm.getelementptr %faults[0, 6] : (!llvm.ptr) -> !llvm.ptr, !faults
      %code_at = llvm.getelementptr %info[2] : (!llvm.ptr) -> !llvm.ptr, i32
      %get = llvm.load %get_at : !llvm.ptr -> !llvm.ptr
      %key = llvm.load %key_at : !llvm.ptr -> i32
      %code = llvm.load %code_at : !llvm.ptr -> i32
      %way_out = llvm.call %get(%key) : !llvm.ptr, (i32) -> !llvm.ptr
      %is_inside = llvm.icmp "ne" %way_out, %null : !llvm.ptr
      %is_fault = arith.cmpi sgt, %code, %none : i32  // as opposed to a signal that somebody sent
      %is_ours = arith.andi %is_inside, %is_fault : i1
      scf.if %is_ours {
        %longjmp_at = llvm.getelementptr %faults[0, 1] : (!llvm.ptr) -> !llvm.ptr, !faults
        %longjmp = llvm.load %longjmp_at : !llvm.ptr -> !llvm.ptr
        %reason = arith.subi %none, %signal : i32
        %rdi_at = llvm.getelementptr %context[13] : (!llvm.ptr) -> !llvm.ptr, i64
        %rsi_at = llvm.getelementptr %context[14] : (!llvm.ptr) -> !llvm.ptr, i64
        %rsp_at = llvm.getelementptr %context[20] : (!llvm.ptr) -> !llvm.ptr, i64
        %rip_at = llvm.getelementptr %context[21] : (!llvm.ptr) -> !llvm.ptr, i64
        // A stack as a function expects it, well below the frame of @attempt.
        %top = llvm.ptrtoint %way_out : !llvm.ptr to i64
        %sixteens = arith.constant -16 : i64
        %gap = arith.constant 264 : i64
        %aligned = arith.andi %top, %sixteens : i64
        %stack = arith.subi %aligned, %gap : i64
        llvm.store %way_out, %rdi_at : !llvm.ptr, !llvm.ptr
        llvm.store %reason, %rsi_at : i32, !llvm.ptr
        llvm.store %stack, %rsp_at : i64, !llvm.ptr
        llvm.store %longjmp, %rip_at : !llvm.ptr, !llvm.ptr
      } else {
        %sigaction_at = llvm.getelementptr %faults[0, 4] : (!llvm.ptr) -> !llvm.ptr, !faults
        %raise_at = llvm.getelementptr %faults[0, 5] : (!llvm.ptr) -> !llvm.ptr, !faults
        %before_at = llvm.getelementptr %faults[0, 7, %signal] : (!llvm.ptr, i32) -> !llvm.ptr, !faults
        %sigaction = llvm.load %sigaction_at : !llvm.ptr -> !llvm.ptr
        %raise = llvm.load %raise_at : !llvm.ptr -> !llvm.ptr
        %before = llvm.load %before_at : !llvm.ptr -> !llvm.ptr
        %error = llvm.call %sigaction(%signal, %before, %null) : !llvm.ptr, (i32, !llvm.ptr, !llvm.ptr) -> i32
        // A fault happens again by itself.
        scf.if %is_fault {
        } else {
          %unsent = llvm.call %raise(%signal) : !llvm.ptr, (i32) -> i32
        }
      }
      llvm.return
    }

    func.func private @fail(%job: !llvm.ptr, %reason: i32) {
      %export = llvm.load %job : !llvm.ptr -> !llvm.ptr
      %failure_at = llvm.getelementptr %export[0, 10] : (!llvm.ptr) -> !llvm.ptr, !export
      llvm.store %reason, %failure_at atomic monotonic <alignment = 4> : i32, !llvm.ptr
      return
    }

    // Offer the job to a helper: one that is awake or, if it `rouses`, any.
    func.func private @offer(%team: !llvm.ptr, %number: i64, %job: !llvm.ptr, %rouses: i1) {
      %unstarted = arith.constant 0 : i32
      %awake = arith.constant 1 : i32
      %offered = arith.constant 2 : i32
      %seat = func.call @seat(%team, %number) : (!llvm.ptr, i64) -> !llvm.ptr
      %job_at = llvm.getelementptr %seat[0, 4] : (!llvm.ptr) -> !llvm.ptr, !seat
      llvm.store %job, %job_at : !llvm.ptr, !llvm.ptr
      %was_awake = func.call @change(%seat, %awake, %offered) : (!llvm.ptr, i32, i32) -> i1
      scf.if %was_awake {
        func.call @keep_apart(%team, %seat) : (!llvm.ptr, !llvm.ptr) -> ()
      } else {
        scf.if %rouses {
          %before = llvm.atomicrmw xchg %seat, %offered seq_cst : !llvm.ptr, i32
          %is_new = arith.cmpi eq, %before, %unstarted : i32
          scf.if %is_new {
            func.call @start(%team, %seat) : (!llvm.ptr, !llvm.ptr) -> ()
          } else {
            %wake = arith.constant 129 : i64  // FUTEX_WAKE_PRIVATE
            func.call @keep_apart(%team, %seat) : (!llvm.ptr, !llvm.ptr) -> ()
            func.call @futex(%team, %seat, %wake, %awake) : (!llvm.ptr, !llvm.ptr, i64, i32) -> ()
          }
        }
      }
      return
    }

    // A thread started here inherits the floating-point mode in which IREE runs a dispatch.
    func.func private @start(%team: !llvm.ptr, %seat: !llvm.ptr) {
      %none = arith.constant 0 : i32
      %null = llvm.mlir.zero : !llvm.ptr
      %help = llvm.mlir.addressof @help : !llvm.ptr
      %create_at = llvm.getelementptr %team[0, 2] : (!llvm.ptr) -> !llvm.ptr, !team
      %thread_at = llvm.getelementptr %seat[0, 2] : (!llvm.ptr) -> !llvm.ptr, !seat
      %team_at = llvm.getelementptr %seat[0, 3] : (!llvm.ptr) -> !llvm.ptr, !seat
      %create = llvm.load %create_at : !llvm.ptr -> !llvm.ptr
      llvm.store %team, %team_at : !llvm.ptr, !llvm.ptr
      %error = llvm.call %create(%thread_at, %null, %help, %seat) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
      %started = arith.cmpi eq, %error, %none : i32
      scf.if %started {
        func.call @keep_apart(%team, %seat) : (!llvm.ptr, !llvm.ptr) -> ()
      } else {
        llvm.store %none, %seat : i32, !llvm.ptr
      }
      return
    }

    // Linux may wake a thread on its waker's CPU and leave it there, and then the two take turns.
    func.func private @keep_apart(%team: !llvm.ptr, %seat: !llvm.ptr) {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %cpus = arith.constant 1024 : i32
      %mask = llvm.alloca %one x !llvm.array<16 x i64> : (i32) -> !llvm.ptr
      %getcpu_at = llvm.getelementptr %team[0, 3] : (!llvm.ptr) -> !llvm.ptr, !team
      %avoided_at = llvm.getelementptr %seat[0, 1] : (!llvm.ptr) -> !llvm.ptr, !seat
      %getcpu = llvm.load %getcpu_at : !llvm.ptr -> !llvm.ptr
      %avoided = llvm.load %avoided_at : !llvm.ptr -> i32
      %cpu = llvm.call %getcpu() : !llvm.ptr, () -> i32
      %mark = arith.addi %cpu, %one : i32
      %moved = arith.cmpi ne, %mark, %avoided : i32
      %fits = arith.cmpi ult, %cpu, %cpus : i32
      %must = arith.andi %moved, %fits : i1
      scf.if %must {
        %bytes = arith.constant 128 : i64
        %bits = arith.constant 32 : i32
        %get_at = llvm.getelementptr %team[0, 4] : (!llvm.ptr) -> !llvm.ptr, !team
        %set_at = llvm.getelementptr %team[0, 5] : (!llvm.ptr) -> !llvm.ptr, !team
        %thread_at = llvm.getelementptr %seat[0, 2] : (!llvm.ptr) -> !llvm.ptr, !seat
        %get = llvm.load %get_at : !llvm.ptr -> !llvm.ptr
        %set = llvm.load %set_at : !llvm.ptr -> !llvm.ptr
        %thread = llvm.load %thread_at : !llvm.ptr -> i64
        llvm.store %mark, %avoided_at : i32, !llvm.ptr
        %error = llvm.call %get(%zero, %bytes, %mask) : !llvm.ptr, (i32, i64, !llvm.ptr) -> i32
        %known = arith.cmpi eq, %error, %zero : i32
        scf.if %known {
          %index = arith.divui %cpu, %bits : i32
          %place = arith.remui %cpu, %bits : i32
          %bit = arith.shli %one, %place : i32
          %word_at = llvm.getelementptr %mask[%index] : (!llvm.ptr, i32) -> !llvm.ptr, i32
          %word = llvm.load %word_at : !llvm.ptr -> i32
          %without = arith.xori %word, %bit : i32
          llvm.store %without, %word_at : i32, !llvm.ptr
          %refused = llvm.call %set(%thread, %bytes, %mask) : !llvm.ptr, (i64, i64, !llvm.ptr) -> i32
        }
      }
      return
    }

    // Take back an offer that the helper has not seen, or else wait for its last workgroup.
    func.func private @recall(%team: !llvm.ptr, %number: i64, %since: i64) {
      %awake = arith.constant 1 : i32
      %offered = arith.constant 2 : i32
      %working = arith.constant 3 : i32
      %seat = func.call @seat(%team, %number) : (!llvm.ptr, i64) -> !llvm.ptr
      %unseen = func.call @change(%seat, %offered, %awake) : (!llvm.ptr, i32, i32) -> i1
      scf.while : () -> () {
        %state = llvm.load %seat atomic acquire <alignment = 4> : !llvm.ptr -> i32
        %is_working = arith.cmpi eq, %state, %working : i32
        scf.condition(%is_working)
      } do {
        %waited = func.call @linger(%team, %since) : (!llvm.ptr, i64) -> i64
        scf.yield
      }
      return
    }

    // A helper's life.
    llvm.func @help(%seat: !llvm.ptr) -> !llvm.ptr {
      %awake = arith.constant 1 : i32
      %offered = arith.constant 2 : i32
      %working = arith.constant 3 : i32
      %asleep = arith.constant 4 : i32
      %seat_bytes = arith.constant 128 : i64
      %wait = arith.constant 128 : i64  // FUTEX_WAIT_PRIVATE
      %patience = func.call @patience() : () -> i64
      %team_at = llvm.getelementptr %seat[0, 3] : (!llvm.ptr) -> !llvm.ptr, !seat
      %job_at = llvm.getelementptr %seat[0, 4] : (!llvm.ptr) -> !llvm.ptr, !seat
      %team = llvm.load %team_at : !llvm.ptr -> !llvm.ptr
      %seats_at = llvm.getelementptr %team[0, 7] : (!llvm.ptr) -> !llvm.ptr, !team
      %seats = llvm.load %seats_at : !llvm.ptr -> i64
      %address = llvm.ptrtoint %seat : !llvm.ptr to i64
      %offset = arith.subi %address, %seats : i64
      %number = arith.divui %offset, %seat_bytes : i64
      llvm.br ^idle
    ^idle:
      %since = func.call @now(%team) : (!llvm.ptr) -> i64
      llvm.br ^look
    ^look:
      %state = llvm.load %seat atomic monotonic <alignment = 4> : !llvm.ptr -> i32
      llvm.switch %state : i32, ^linger [2: ^accept, 4: ^sleep]
    ^linger:
      %waited = func.call @linger(%team, %since) : (!llvm.ptr, i64) -> i64
      %is_tired = arith.cmpi sgt, %waited, %patience : i64
      llvm.cond_br %is_tired, ^retire, ^look
    ^retire:
      %retired = func.call @change(%seat, %awake, %asleep) : (!llvm.ptr, i32, i32) -> i1
      llvm.br ^look
    ^sleep:
      func.call @futex(%team, %seat, %wait, %asleep) : (!llvm.ptr, !llvm.ptr, i64, i32) -> ()
      llvm.br ^idle
    ^accept:
      %in_time = func.call @change(%seat, %offered, %working) : (!llvm.ptr, i32, i32) -> i1
      llvm.cond_br %in_time, ^work, ^idle
    ^work:
      %job = llvm.load %job_at : !llvm.ptr -> !llvm.ptr
      %done = func.call @drain(%job, %number) : (!llvm.ptr, i64) -> i64
      llvm.store %awake, %seat atomic release <alignment = 4> : i32, !llvm.ptr
      llvm.br ^idle
    }

    // One step of a busy wait, which after a while lets other threads have the CPU. Gives the wait so far.
    func.func private @linger(%team: !llvm.ptr, %since: i64) -> i64 {
      %a_while = arith.constant 20000 : i64
      %now = func.call @now(%team) : (!llvm.ptr) -> i64
      %waited = arith.subi %now, %since : i64
      %is_long = arith.cmpi sgt, %waited, %a_while : i64
      scf.if %is_long {
        %yield_at = llvm.getelementptr %team[0, 6] : (!llvm.ptr) -> !llvm.ptr, !team
        %yield = llvm.load %yield_at : !llvm.ptr -> !llvm.ptr
        %error = llvm.call %yield() : !llvm.ptr, () -> i32
      } else {
        llvm.call_intrinsic "llvm.x86.sse2.pause"() : () -> ()
      }
      return %waited : i64
    }

    func.func private @futex(%team: !llvm.ptr, %word: !llvm.ptr, %operation: i64, %value: i32) {
      %futex = arith.constant 202 : i64
      %forever = llvm.mlir.zero : !llvm.ptr
      %syscall_at = llvm.getelementptr %team[0, 1] : (!llvm.ptr) -> !llvm.ptr, !team
      %syscall = llvm.load %syscall_at : !llvm.ptr -> !llvm.ptr
      %result = llvm.call %syscall(%futex, %word, %operation, %value, %forever) : !llvm.ptr, (i64, !llvm.ptr, i64, i32, !llvm.ptr) -> i64
      return
    }

    func.func private @now(%team: !llvm.ptr) -> i64 {
      %monotonic = arith.constant 1 : i32
      %now = func.call @read_clock(%team, %monotonic) : (!llvm.ptr, i32) -> i64
      return %now : i64
    }

    // In nanoseconds.
    func.func private @read_clock(%team: !llvm.ptr, %which: i32) -> i64 {
      %two = arith.constant 2 : i32
      %billion = arith.constant 1000000000 : i64
      %time = llvm.alloca %two x i64 : (i32) -> !llvm.ptr
      %clock = llvm.load %team : !llvm.ptr -> !llvm.ptr
      %error = llvm.call %clock(%which, %time) : !llvm.ptr, (i32, !llvm.ptr) -> i32
      %rest_at = llvm.getelementptr %time[1] : (!llvm.ptr) -> !llvm.ptr, i64
      %seconds = llvm.load %time : !llvm.ptr -> i64
      %rest = llvm.load %rest_at : !llvm.ptr -> i64
      %whole = arith.muli %seconds, %billion : i64
      %nanoseconds = arith.addi %whole, %rest : i64
      return %nanoseconds : i64
    }

    func.func private @counts(%state: !llvm.ptr) -> (i64, i64, i64) {
      %x_at = llvm.getelementptr %state[0, 4] : (!llvm.ptr) -> !llvm.ptr, !dispatch_state
      %y_at = llvm.getelementptr %state[0, 5] : (!llvm.ptr) -> !llvm.ptr, !dispatch_state
      %z_at = llvm.getelementptr %state[0, 6] : (!llvm.ptr) -> !llvm.ptr, !dispatch_state
      %x32 = llvm.load %x_at : !llvm.ptr -> i32
      %y32 = llvm.load %y_at : !llvm.ptr -> i32
      %z16 = llvm.load %z_at : !llvm.ptr -> i16
      %x = arith.extui %x32 : i32 to i64
      %y = arith.extui %y32 : i32 to i64
      %z = arith.extui %z16 : i16 to i64
      return %x, %y, %z : i64, i64, i64
    }

    func.func private @seat(%team: !llvm.ptr, %number: i64) -> !llvm.ptr {
      %seats_at = llvm.getelementptr %team[0, 7] : (!llvm.ptr) -> !llvm.ptr, !team
      %seats = llvm.load %seats_at : !llvm.ptr -> !llvm.ptr
      %seat = llvm.getelementptr %seats[%number] : (!llvm.ptr, i64) -> !llvm.ptr, !seat
      return %seat : !llvm.ptr
    }

    // Compare and swap.
    func.func private @change(%word: !llvm.ptr, %old: i32, %new: i32) -> i1 {
      %pair = llvm.cmpxchg %word, %old, %new acq_rel acquire : !llvm.ptr, i32
      %changed = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
      return %changed : i1
    }

    func.func private @add(%total_at: !llvm.ptr, %more: i64) {
      %total = llvm.load %total_at : !llvm.ptr -> i64
      %sum = arith.addi %total, %more : i64
      llvm.store %sum, %total_at : i64, !llvm.ptr
      return
    }
  }
}}
