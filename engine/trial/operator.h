#pragma once

#include "engine/trial/element.h"

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The built-in operators. All tensors are row-major.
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

enum class Activation { None, Relu, Clip, PRelu, HardSwish, Gelu, GeluTanh, Silu };
enum class Residual { None, BeforeActivation, AfterActivation };

/// What follows the sum of products: bias, then the activation with the residual on either side of it.
/// The bias and PReLU's slope have one value for each output channel. Only dense and conv2d have an epilogue.
struct Epilogue {
    bool bias = false;
    Activation activation = Activation::None;
    float clipMin = -std::numeric_limits<float>::infinity();
    float clipMax = std::numeric_limits<float>::infinity();
    Residual residual = Residual::None;

    bool hasExponential() const { return activation >= Activation::Gelu; }
    /// Whether its activation gives the same bits however it is computed.
    bool isExact() const { return activation < Activation::HardSwish; }
    bool operator==(const Epilogue&) const = default;
};

/// The key "type". Only dense and conv2d have another than F32, and only dense has W8 and W4.
enum class Precision {
    F32,
    /// Narrow weights. All else is float32.
    F16,
    BF16,
    /// A weight is (W - zero) * scale, where W is an int8; with W4 it lies from -8 to 7. All else is float32.
    W8,
    W4,
    /// The sums of (X - X's zero) * (W - zero) are exact in 32 bits. The epilogue takes sum * (X's scale * scale).
    I8,
};

/// What an operator's tensors hold.
struct NumberFormat {
    Precision type = Precision::F32;
    /// With I8, X is U8 or I8. Y may be I32, which is the bare sums, or U8 or I8, which is
    /// saturate(roundToEven(value / Y's scale) + Y's zero).
    ElementType x = ElementType::F32, y = ElementType::F32;
    /// With W8 and W4, so many weights along the depth share a scale and a zero. 0 for all of a channel's.
    std::int64_t block = 0;
    /// Whether the weights have zeros. Otherwise those are 0.
    bool zeros = false;
    /// With I8 and a dense, whether each row of X has a scale and a zero of its own. Y is then float32.
    bool rowRanges = false;

    bool hasIntegerSums() const { return type == Precision::I8; }
    bool hasIntegerWeights() const { return type >= Precision::W8; }
    bool requantises() const { return bytesOf(y) == 1; }
    bool operator==(const NumberFormat&) const = default;
};

/// No sum of so many products of two differences of bytes overflows 32 bits.
inline constexpr std::int64_t mostIntegerTerms = 33'025;

struct Operator {
    std::variant<Matmul, Dense, Conv2d, Attention> shape;
    Epilogue epilogue;
    NumberFormat format;
    /// A model calls this conv2d on some of the channels of wider images, and gives their pitches in each call.
    bool onSlices = false;
    bool operator==(const Operator&) const = default;
};

struct TensorInfo {
    std::string name;
    std::vector<std::int64_t> shape;
    ElementType type = ElementType::F32;
    std::int64_t elements() const;
    std::int64_t bytes() const { return elements() * static_cast<std::int64_t>(bytesOf(type)); }
};

/// As the key "type" spells it: "w4".
std::string_view nameOf(Precision precision);

bool canTakeSlices(const Operator& op);

/// Throws InputError for a dimension that is zero, absurd or at odds with another.
void validate(const Operator& op);

/// In the order of a kernel's arguments. A dense or a conv2d has X, residual, ranges, and the constants W, bias, slope,
/// scales, zeros, as far as it needs them. `ranges` has a scale and a zero in each row: X's, then Y's. `scales` and
/// `zeros` are [channels, blocks]. With I8, every zero is a whole number that its tensor can hold.
std::vector<TensorInfo> inputsOf(const Operator& op);
std::vector<TensorInfo> constantsOf(const Operator& op);
TensorInfo outputOf(const Operator& op);

/// The products in one output's sum.
std::int64_t termsOf(const Operator& op);

/// Two for each multiply-add of the direct algorithm. The epilogue is not counted.
std::int64_t flopOf(const Operator& op);

/// Reads and validates text such as "dense:m=8,n=64,k=64,bias=1". Throws InputError.
Operator parseOperator(std::string_view spec);

/// As the key "act" spells it: "gelu_tanh".
std::string_view nameOf(Activation activation);

/// Equal operators have equal specs, and parseOperator reads them back.
std::string specOf(const Operator& op);

/// Matches [a-z0-9_]+ and follows from the spec alone.
std::string taskIdOf(const Operator& op);

} // namespace tw
