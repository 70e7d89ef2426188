test('load',
  executable('load_tests', 'growth_test.cpp', 'threads_test.cpp', dependencies: test_support,
    override_options: 'optimization=0'),
  suite: 'hardware', env: test_environment, depends: driver, timeout: 1800)
