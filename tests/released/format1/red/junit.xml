<testsuites name="fuzzspec" time="10.6" tests="6" failures="6" skipped="0" errors="0">
  <testsuite name="module:faulty_kernels" tests="6" failures="6" skipped="0" errors="0">
    <testcase classname="fuzzspec.module:faulty_kernels" name="sum module-faulty_kernels-sum-3ff686">
      <failure message="new: sum on module:faulty_kernels: the result is 2.0, not 1.0">sum on module:faulty_kernels: the result is 2.0, not 1.0 [module-faulty_kernels-sum-3ff686]
  Case: sum(a, keepdims=True) with a = float32[] (1.0)
  When: Only when keepdims is on.
  Passes: sum(a) with a = float32[] (1.0)

# sum on module:faulty_kernels: the result is 2.0, not 1.0
# Only when keepdims is on.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-sum-3ff686.

import numpy as np
import faulty_kernels as xp


def run(a):
    out = xp.sum(a, keepdims=True)
    return [out]


a = np.array(1, "float32")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
</failure>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="kron module-faulty_kernels-kron-81f7e6">
      <failure message="new: kron on module:faulty_kernels: the process ends with SIGABRT">kron on module:faulty_kernels: the process ends with SIGABRT [module-faulty_kernels-kron-81f7e6]
  Case: kron(a, b) with a = float32[1, 1, 1] (1.0); b = float32[] (1.0)
  When: Only when an operand has rank 3 or more, and no operand has a rank above 3.
  Passes: kron(a, b) with a = float32[1, 1] (1.0); b = float32[] (1.0)

# kron on module:faulty_kernels: the process ends with SIGABRT
# Only when an operand has rank 3 or more, and no operand has a rank above 3.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-kron-81f7e6.

import numpy as np
import faulty_kernels as xp


def run(a, b):
    out = xp.kron(a, b)
    return [out]


a = np.array([[[1]]], "float32")
b = np.array(1, "float32")
print([np.asarray(x) for x in run(a, b)])
</failure>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="std module-faulty_kernels-std-f0c848">
      <failure message="new: std on module:faulty_kernels: raises RuntimeError: ">std on module:faulty_kernels: raises RuntimeError:  [module-faulty_kernels-std-f0c848]
  Case: std(a) with a = float32[1, 1, 1, 1] (1.0)
  When: Only when an operand has rank 4 or more, and no operand has a rank above 4.
  Passes: std(a) with a = float32[1, 1, 1] (1.0)

# std on module:faulty_kernels: raises RuntimeError:
# Only when an operand has rank 4 or more, and no operand has a rank above 4.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-std-f0c848.

import numpy as np
import faulty_kernels as xp


def run(a):
    out = xp.std(a)
    return [out]


a = np.array([[[[1]]]], "float32")
print([np.asarray(x) for x in run(a)])
</failure>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="inner module-faulty_kernels-inner-c355d4">
      <failure message="new: inner on module:faulty_kernels: the result is 2.0, not 1.0">inner on module:faulty_kernels: the result is 2.0, not 1.0 [module-faulty_kernels-inner-c355d4]
  Case: inner(a, b) with a = float32[] (1.0); b = float32[] (1.0); after 1 earlier call(s)
  When: Only when earlier calls were made in the same process, and the operands have the same rank.
  Passes: inner(a, b) with a = float32[] (1.0); b = float32[] (1.0)

# inner on module:faulty_kernels: the result is 2.0, not 1.0
# Only when earlier calls were made in the same process, and the operands have the same rank.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-inner-c355d4.

import numpy as np
import faulty_kernels as xp


def run(a, b):
    out = xp.inner(a, b)
    return [out]


# An earlier call, which the failure needs.
a = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
              24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
              44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63,
              64], "float32")
b = np.array(1, "float32")
try:
    run(a, b)
except Exception:
    pass


def run(a, b):
    out = xp.inner(a, b)
    return [out]


a = np.array(1, "float32")
b = np.array(1, "float32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
</failure>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="argmax module-faulty_kernels-argmax-48f93f">
      <failure message="new: argmax on module:faulty_kernels: the result is 1, not 0">argmax on module:faulty_kernels: the result is 1, not 0 [module-faulty_kernels-argmax-48f93f]
  Case: argmax(a) with a = float32[1, 1, 1] (1.0)
  When: Only when an operand has rank 3 or more, and no operand has a rank above 3. Flaky: 27% of 200 calls failed.
  Passes: argmax(a) with a = float32[1, 1] (1.0)

# argmax on module:faulty_kernels: the result is 1, not 0
# Only when an operand has rank 3 or more, and no operand has a rank above 3. Flaky: 27% of 200
# calls failed.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-argmax-48f93f.

import numpy as np
import faulty_kernels as xp


def run(a):
    out = xp.argmax(a)
    return [out]


a = np.array([[[1]]], "float32")
for _ in range(102):
    result = run(a)[0]
    actual = np.asarray(result)
    expected = np.array(0, "int64")
    assert actual.shape == expected.shape, actual.shape
    np.testing.assert_array_equal(actual, expected)
</failure>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="dot module-faulty_kernels-dot-271c0d">
      <failure message="new: dot on module:faulty_kernels: the result is 2.0, not 1.0">dot on module:faulty_kernels: the result is 2.0, not 1.0 [module-faulty_kernels-dot-271c0d]
  Case: dot(reshape(a, shape=()), b) with a = float32[] (1.0); b = float32[] (1.0)
  When: Only when an earlier view step feeds it.
  Passes: dot(a, b) with a = float32[] (1.0); b = float32[] (1.0)

# dot on module:faulty_kernels: the result is 2.0, not 1.0
# Only when an earlier view step feeds it.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-dot-271c0d.

import numpy as np
import faulty_kernels as xp


def run(a, b):
    out = xp.dot(xp.reshape(a, shape=()), b)
    return [out]


a = np.array(1, "float32")
b = np.array(1, "float32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
</failure>
    </testcase>
  </testsuite>
</testsuites>
