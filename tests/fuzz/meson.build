# `./dev fuzz` builds this, with coverage.
executable('fuzzer', 'parsers.cpp', '../../src/backends/cuda/precompiled_file.cpp',
  dependencies: compiler_client, link_args: '-fsanitize=fuzzer', build_by_default: false)
