# mpicc builds the example as the manual says, so without a sanitizer's run-time.
if not is_sanitized
  test('mpi-example', find_program('mpi_test.py'), env: test_environment, depends: driver,
    workdir: meson.project_source_root(), timeout: 300)
endif
