<testsuites name="fuzzspec" time="6.7" tests="12" failures="0" skipped="6" errors="0">
  <testsuite name="module:faulty_kernels" tests="12" failures="0" skipped="6" errors="0">
    <testcase classname="fuzzspec.module:faulty_kernels" name="dot" />
    <testcase classname="fuzzspec.module:faulty_kernels" name="kron" />
    <testcase classname="fuzzspec.module:faulty_kernels" name="sum" />
    <testcase classname="fuzzspec.module:faulty_kernels" name="std" />
    <testcase classname="fuzzspec.module:faulty_kernels" name="inner" />
    <testcase classname="fuzzspec.module:faulty_kernels" name="argmax" />
    <testcase classname="fuzzspec.module:faulty_kernels" name="sum module-faulty_kernels-sum-3ff686">
      <skipped message="known: Tracked upstream">sum on module:faulty_kernels: the result is 2.0, not 1.0 [module-faulty_kernels-sum-3ff686]
  Case: sum(a, keepdims=True) with a = float32[] (1.0)
  Accepted: Tracked upstream

# sum on module:faulty_kernels: the result is 2.0, not 1.0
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
</skipped>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="kron module-faulty_kernels-kron-81f7e6">
      <skipped message="known: Tracked upstream">kron on module:faulty_kernels: the process ends with SIGABRT [module-faulty_kernels-kron-81f7e6]
  Case: kron(a, b) with a = float32[1, 1, 1] (1.0); b = float32[] (1.0)
  Accepted: Tracked upstream

# kron on module:faulty_kernels: the process ends with SIGABRT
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
</skipped>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="std module-faulty_kernels-std-f0c848">
      <skipped message="known: Tracked upstream">std on module:faulty_kernels: raises RuntimeError:  [module-faulty_kernels-std-f0c848]
  Case: std(a) with a = float32[1, 1, 1, 1] (1.0)
  Accepted: Tracked upstream

# std on module:faulty_kernels: raises RuntimeError:
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-std-f0c848.

import numpy as np
import faulty_kernels as xp


def run(a):
    out = xp.std(a)
    return [out]


a = np.array([[[[1]]]], "float32")
print([np.asarray(x) for x in run(a)])
</skipped>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="inner module-faulty_kernels-inner-c355d4">
      <skipped message="known: Tracked upstream">inner on module:faulty_kernels: the result is 2.0, not 1.0 [module-faulty_kernels-inner-c355d4]
  Case: inner(a, b) with a = float32[] (1.0); b = float32[] (1.0); after 1 earlier call(s)
  Accepted: Tracked upstream

# inner on module:faulty_kernels: the result is 2.0, not 1.0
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
</skipped>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="argmax module-faulty_kernels-argmax-48f93f">
      <skipped message="known: Tracked upstream">argmax on module:faulty_kernels: the result is 1, not 0 [module-faulty_kernels-argmax-48f93f]
  Case: argmax(a) with a = float32[1, 1, 1] (1.0)
  Accepted: Tracked upstream

# argmax on module:faulty_kernels: the result is 1, not 0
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
</skipped>
    </testcase>
    <testcase classname="fuzzspec.module:faulty_kernels" name="dot module-faulty_kernels-dot-271c0d">
      <skipped message="known: Tracked upstream">dot on module:faulty_kernels: the result is 2.0, not 1.0 [module-faulty_kernels-dot-271c0d]
  Case: dot(reshape(a, shape=()), b) with a = float32[] (1.0); b = float32[] (1.0)
  Accepted: Tracked upstream

# dot on module:faulty_kernels: the result is 2.0, not 1.0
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
</skipped>
    </testcase>
  </testsuite>
</testsuites>
