cpu_lowering_sources = files(
  'gathers.cpp',
  'group_function.cpp',
  'lane_loops.cpp',
  'lanes.cpp',
  'link.cpp',
  'long_blocks.cpp',
  'lower.cpp',
  'machine.cpp',
  'mask_logic.cpp',
  'mask_moves.cpp',
  'merge_gathers.cpp',
  'narrow_addresses.cpp',
  'pointer_tests.cpp',
  'prepare.cpp',
  'private_arrays.cpp',
  'rejoin_vectors.cpp',
  'schedule.cpp',
  'shapes.cpp',
  'streaming.cpp',
  'tiling.cpp',
  'widen_atomics.cpp',
  'widen_flow.cpp',
  'widen_memory.cpp',
  'widen_operations.cpp',
  'widen_sub_groups.cpp',
  'work_group.cpp',
)

# lld would pull in every target of LLVM, doubling the helper's size, to optimize bitcode that it is never given.
cpu_lowering_link_args = []
foreach target : run_command(llvm_config, '--targets-built', check: true).stdout().split()
  foreach part : target in ['X86', 'NVPTX'] ? [] : ['TargetInfo', 'Target', 'TargetMC', 'AsmPrinter', 'AsmParser']
    cpu_lowering_link_args += '-Wl,--defsym=LLVMInitialize@0@@1@=clutch_omitted_target'.format(target, part)
  endforeach
endforeach
