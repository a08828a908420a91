import numpy as np
import pytest

from serving.protocol import tf
from serving.tensors import read_tensor, write_tensor

TensorProto = type(tf.make_tensor_proto(0))
ARRAYS = {
    "strings": np.array([[b"", b"gout\0"], [b"\xff" * 128, b"x" * 20_000]], object),
    "no strings": np.empty((3, 0), object),
    "int32": np.array([[-1, 2, 2**31 - 1]], np.int32),
    "int64": np.array([2**40, 1], np.int64),
    "float32": np.array([[0.1], [1e-30]], np.float32),
    "no floats": np.empty((2, 0), np.float32),
    "bool": np.array([True, False]),
}


def assert_same(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert found.tolist() == expected.tolist()


def parsed_by_tensorflow(proto):
    return tf.io.parse_tensor(proto.SerializeToString(), proto.dtype).numpy()


@pytest.mark.parametrize("as_content", [False, True])
@pytest.mark.parametrize("array", ARRAYS.values(), ids=list(ARRAYS))
def test_tensorflow_and_we_read_what_we_write(array, as_content):
    proto = TensorProto()
    write_tensor(array, proto, as_content=as_content)
    assert bool(proto.tensor_content) == (as_content and array.size > 0)
    assert_same(parsed_by_tensorflow(proto), array)
    assert_same(read_tensor(proto), array)


@pytest.mark.parametrize("array", ARRAYS.values(), ids=list(ARRAYS))
def test_we_read_what_tensorflow_writes(array):
    assert_same(read_tensor(TensorProto.FromString(tf.io.serialize_tensor(array).numpy())), array)
    assert_same(read_tensor(tf.make_tensor_proto(array)), array)


def strings(shape, **fields):
    return TensorProto(
        dtype="DT_STRING", tensor_shape={"dim": [{"size": n} for n in shape]}, **fields
    )


@pytest.mark.parametrize("values", [[], [b"a", b"b"], [b"a", b"b", b"c", b"d"]])
def test_too_few_or_too_many_values_are_read_as_tensorflow_does(values):
    proto = strings([3], string_val=values)
    assert_same(read_tensor(proto), parsed_by_tensorflow(proto))


MALFORMED = {
    "negative size": strings([-1]),
    "too many dimensions": strings([1] * 99),
    "short content": strings([2], tensor_content=b"\3\3gout"),
    "endless length": strings([1], tensor_content=b"\xff" * 100),
    "cut number": TensorProto(dtype="DT_INT32", tensor_content=b"\1\0"),
    "no type": TensorProto(),
}


@pytest.mark.parametrize("proto", MALFORMED.values(), ids=list(MALFORMED))
def test_malformed(proto):
    with pytest.raises(ValueError):
        read_tensor(proto)
