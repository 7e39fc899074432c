#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The built-in operators. All are float32 and row-major.
namespace tw {

/// A[batch,m,k] x B[batch,k,n]. Both are inputs.
struct Matmul {
    std::int64_t batch = 1, m = 0, n = 0, k = 0;
    bool operator==(const Matmul&) const = default;
};

/// X[m,k] x transposed W[n,k]. W is a constant.
struct Dense {
    std::int64_t m = 0, n = 0, k = 0;
    /// A model calls its kernel with any number of rows, and `m` is the number that it is tuned for.
    bool open = false;
    bool operator==(const Dense&) const = default;
};

/// One spatial axis of a convolution.
struct ConvAxis {
    std::int64_t size = 0, kernel = 0, stride = 1, dilation = 1, padBefore = 0, padAfter = 0;

    std::int64_t reach() const { return (kernel - 1) * dilation + 1; }
    std::int64_t padded() const { return padBefore + size + padAfter; }
    std::int64_t outputs() const { return (padded() - reach()) / stride + 1; }
    bool operator==(const ConvAxis&) const = default;
};

/// X[n,h,w,ci] with the constant W[co,ci/groups,kh,kw] gives [n,oh,ow,co].
struct Conv2d {
    std::int64_t n = 1, ci = 0, co = 0, groups = 1;
    ConvAxis h, w;
    bool operator==(const Conv2d&) const = default;
};

/// What attention does to a score. `Select` adds M where `keep` is positive, and elsewhere puts M in the score's place.
enum class Mask { None, Add, Select };

/// For each sample and head, softmax(scale * Q x transposed K, masked) x V. Tensors are [batch, queries or keys, heads,
/// depth], and M and `keep` are [batch, keys, queries]. A model calls its kernel with any of the first four sizes.
struct Attention {
    std::int64_t batch = 1, heads = 1, queries = 0, keys = 0, depth = 0, valueDepth = 0;
    float scale = 1;
    Mask mask = Mask::None;
    /// A query whose softmax is NaN, as when all its scores are minus infinity, gives zeros.
    bool zeroesNan = false;

    float usualScale() const;
    bool operator==(const Attention&) const = default;
};

enum class Activation { None, Relu, Clip, PRelu, Gelu, GeluTanh, Silu };
enum class Residual { None, BeforeActivation, AfterActivation };

/// What follows the sum of products: bias, then the activation with the residual on either side of it.
/// The bias and PReLU's slope have one value for each output channel. Only dense and conv2d have an epilogue.
struct Epilogue {
    bool bias = false;
    Activation activation = Activation::None;
    float clipMin = -std::numeric_limits<float>::infinity();
    float clipMax = std::numeric_limits<float>::infinity();
    Residual residual = Residual::None;
    bool operator==(const Epilogue&) const = default;
};

struct Operator {
    std::variant<Matmul, Dense, Conv2d, Attention> shape;
    Epilogue epilogue;
    bool operator==(const Operator&) const = default;
};

struct TensorInfo {
    std::string name;
    std::vector<std::int64_t> shape;
    std::int64_t elements() const;
};

/// Throws InputError for a dimension that is zero, absurd or at odds with another.
void validate(const Operator& op);

/// In the order of a kernel's arguments. The residual is the last input; constants are W, bias, slope.
std::vector<TensorInfo> inputsOf(const Operator& op);
std::vector<TensorInfo> constantsOf(const Operator& op);
TensorInfo outputOf(const Operator& op);

/// Two for each multiply-add of the direct algorithm. The epilogue is not counted.
std::int64_t flopOf(const Operator& op);

/// Reads and validates text such as "dense:m=8,n=64,k=64,bias=1". Throws InputError.
Operator parseOperator(std::string_view spec);

/// Equal operators have equal specs, and parseOperator reads them back.
std::string specOf(const Operator& op);

/// Matches [a-z0-9_]+ and follows from the spec alone.
std::string taskIdOf(const Operator& op);

} // namespace tw
