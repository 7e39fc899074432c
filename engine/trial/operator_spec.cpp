// An operator's spelling: reading it, writing it, and the task id that follows from it.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/operator.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>
#include <map>
#include <optional>
#include <span>
#include <sstream>

namespace tw {
namespace {

[[noreturn]] void refuseSpec(const std::string& message) {
    throw InputError("bad_operator", message);
}

/// The key=value pairs of a spec. It remembers which keys were asked for, to name them when another is given.
class Fields {
public:
    Fields(std::string kind, std::string_view text) : kind_(std::move(kind)) {
        for (const std::string& pair : split(text, ',')) {
            if (trimmed(pair).empty()) {
                continue;
            }
            const std::vector<std::string> sides = split(pair, '=');
            if (sides.size() != 2) {
                refuseSpec(
                    concat("'", pair, "' is not a key with a value; write pairs such as k=3, with commas between."));
            }
            if (!values_.emplace(trimmed(sides[0]), trimmed(sides[1])).second) {
                refuseSpec(concat("'", trimmed(sides[0]), "' is given twice; give it once."));
            }
        }
    }

    std::optional<std::string> text(const std::string& key) {
        if (std::find(known_.begin(), known_.end(), key) == known_.end()) {
            known_.push_back(key);
        }
        const auto found = values_.find(key);
        return found == values_.end() ? std::nullopt : std::optional(found->second);
    }

    std::optional<std::int64_t> integer(const std::string& key) {
        const auto given = text(key);
        if (!given) {
            return std::nullopt;
        }
        std::int64_t value = 0;
        const char* end = given->data() + given->size();
        const auto [stop, error] = std::from_chars(given->data(), end, value);
        if (error == std::errc::result_out_of_range) {
            refuseSpec(concat(key, " is ", *given, ", which is far too large; give a smaller value."));
        }
        if (error != std::errc() || stop != end) {
            refuseSpec(concat(key, " is '", *given, "'; give a whole number."));
        }
        return value;
    }

    std::int64_t required(const std::string& key) {
        const auto value = integer(key);
        if (!value) {
            missing_.push_back(key);
        }
        return value.value_or(0);
    }

    std::optional<float> real(const std::string& key) {
        const auto given = text(key);
        if (!given) {
            return std::nullopt;
        }
        // A stream, because Apple's library has no from_chars for floats.
        std::istringstream stream(*given);
        stream.imbue(std::locale::classic());
        float value = 0;
        if (!(stream >> value) || !stream.eof()) {
            refuseSpec(concat(key, " is '", *given, "'; give a finite number such as 6 or -0.5."));
        }
        return value;
    }

    /// The position of the key's value among the choices; the first is the default.
    std::size_t choice(const std::string& key, std::span<const char* const> choices) {
        const std::string given = text(key).value_or(choices.front());
        const auto found = std::find(choices.begin(), choices.end(), given);
        if (found == choices.end()) {
            refuseSpec(
                concat(key, " is '", given, "'; give one of ", join({choices.begin(), choices.end()}, ", "), "."));
        }
        return found - choices.begin();
    }

    void requireComplete() const {
        for (const auto& [key, value] : values_) {
            if (std::find(known_.begin(), known_.end(), key) == known_.end()) {
                refuseSpec(concat(kind_, " has no key '", key, "'; its keys are ", join(known_, ", "), "."));
            }
        }
        if (!missing_.empty()) {
            refuseSpec(concat(kind_, " lacks ", join(missing_, ", "), "; add ", join(missing_, "=..., "), "=..."));
        }
    }

private:
    std::string kind_;
    std::map<std::string, std::string> values_;
    std::vector<std::string> known_;
    std::vector<std::string> missing_;
};

// In the order of their enums.
constexpr std::array activationNames = {"none", "relu", "clip", "prelu", "hard_swish", "gelu", "gelu_tanh", "silu"};
constexpr std::array maskNames = {"none", "add", "select"};
constexpr std::array precisionNames = {"f32", "f16", "bf16", "w8", "w4", "i8"};
constexpr std::array residualNames = {"0", "1", "after"};

Conv2d readConv(Fields& fields) {
    Conv2d conv;
    conv.h.size = fields.required("h");
    conv.w.size = fields.required("w");
    conv.ci = fields.required("ci");
    conv.co = fields.required("co");
    const auto kh = fields.integer("kh");
    const auto kw = fields.integer("kw");
    const std::int64_t kernel = kh && kw ? fields.integer("k").value_or(0) : fields.required("k");
    conv.h.kernel = kh.value_or(kernel);
    conv.w.kernel = kw.value_or(kernel);
    conv.n = fields.integer("n").value_or(1);
    const std::int64_t stride = fields.integer("stride").value_or(1);
    conv.h.stride = fields.integer("stride_h").value_or(stride);
    conv.w.stride = fields.integer("stride_w").value_or(stride);
    const std::int64_t pad = fields.integer("pad").value_or(0);
    conv.h.padBefore = fields.integer("pad_top").value_or(pad);
    conv.w.padBefore = fields.integer("pad_left").value_or(pad);
    conv.h.padAfter = fields.integer("pad_bottom").value_or(pad);
    conv.w.padAfter = fields.integer("pad_right").value_or(pad);
    const std::int64_t dilation = fields.integer("dilation").value_or(1);
    conv.h.dilation = fields.integer("dilation_h").value_or(dilation);
    conv.w.dilation = fields.integer("dilation_w").value_or(dilation);
    conv.groups = fields.integer("groups").value_or(1);
    return conv;
}

Attention readAttention(Fields& fields) {
    Attention attention;
    attention.queries = fields.required("queries");
    attention.keys = fields.required("keys");
    attention.depth = fields.required("depth");
    attention.heads = fields.integer("heads").value_or(1);
    attention.batch = fields.integer("batch").value_or(1);
    attention.valueDepth = fields.integer("value_depth").value_or(attention.depth);
    attention.scale = fields.real("scale").value_or(attention.usualScale());
    attention.mask = static_cast<Mask>(fields.choice("mask", maskNames));
    attention.zeroesNan = fields.choice("nan", std::array{"keep", "zero"}) == 1;
    return attention;
}

Epilogue readEpilogue(Fields& fields) {
    Epilogue epilogue;
    epilogue.bias = fields.choice("bias", std::array{"0", "1"}) == 1;
    epilogue.activation = static_cast<Activation>(fields.choice("act", activationNames));
    const auto low = fields.real("min");
    const auto high = fields.real("max");
    if ((low || high) != (epilogue.activation == Activation::Clip)) {
        refuseSpec("act=clip goes together with min, max or both, as in act=clip,min=0,max=6.");
    }
    epilogue.clipMin = low.value_or(epilogue.clipMin);
    epilogue.clipMax = high.value_or(epilogue.clipMax);
    epilogue.residual = static_cast<Residual>(fields.choice("residual", residualNames));
    if (epilogue.activation == Activation::None && epilogue.residual == Residual::AfterActivation) {
        epilogue.residual = Residual::BeforeActivation;
    }
    return epilogue;
}

NumberFormat readFormat(Fields& fields) {
    using enum ElementType;
    NumberFormat format{static_cast<Precision>(fields.choice("type", precisionNames))};
    if (format.hasIntegerSums()) {
        format.x = std::array{U8, I8}.at(fields.choice("x", std::array{"u8", "i8"}));
        format.y = std::array{F32, U8, I8, I32}.at(fields.choice("y", std::array{"f32", "u8", "i8", "i32"}));
        format.rowRanges = fields.choice("ranges", std::array{"one", "rows"}) == 1;
    } else if (format.hasIntegerWeights()) {
        format.block = fields.integer("block").value_or(0);
    }
    format.zeros = format.hasIntegerWeights() && fields.choice("zeros", std::array{"0", "1"}) == 1;
    return format;
}

std::string unlessDefault(std::string_view key, std::int64_t value, std::int64_t fallback) {
    return value == fallback ? std::string() : concat(",", key, "=", value);
}

std::string perAxis(std::string_view key, std::int64_t h, std::int64_t w) {
    return h == w ? unlessDefault(key, h, 1) : concat(",", key, "_h=", h, ",", key, "_w=", w);
}

std::string shapeSpec(const Matmul& matmul) {
    return concat("matmul:m=", matmul.m, ",n=", matmul.n, ",k=", matmul.k, unlessDefault("batch", matmul.batch, 1));
}

std::string shapeSpec(const Dense& dense) {
    return concat("dense:m=", dense.m, ",n=", dense.n, ",k=", dense.k, dense.open ? ",open=1" : "");
}

std::string shapeSpec(const Attention& attention) {
    return concat("attention:queries=", attention.queries, ",keys=", attention.keys, ",depth=", attention.depth,
                  unlessDefault("heads", attention.heads, 1), unlessDefault("batch", attention.batch, 1),
                  unlessDefault("value_depth", attention.valueDepth, attention.depth),
                  attention.scale == attention.usualScale() ? "" : concat(",scale=", attention.scale),
                  attention.mask == Mask::None ? ""
                                               : concat(",mask=", maskNames[static_cast<std::size_t>(attention.mask)]),
                  attention.zeroesNan ? ",nan=zero" : "");
}

std::string shapeSpec(const Conv2d& conv) {
    const ConvAxis& h = conv.h;
    const ConvAxis& w = conv.w;
    std::string spec = concat("conv2d:h=", h.size, ",w=", w.size, ",ci=", conv.ci, ",co=", conv.co);
    spec += h.kernel == w.kernel ? concat(",k=", h.kernel) : concat(",kh=", h.kernel, ",kw=", w.kernel);
    spec += unlessDefault("n", conv.n, 1) + perAxis("stride", h.stride, w.stride);
    if (h.padBefore == h.padAfter && w.padBefore == w.padAfter && h.padBefore == w.padBefore) {
        spec += unlessDefault("pad", h.padBefore, 0);
    } else {
        spec += unlessDefault("pad_top", h.padBefore, 0) + unlessDefault("pad_left", w.padBefore, 0) +
                unlessDefault("pad_bottom", h.padAfter, 0) + unlessDefault("pad_right", w.padAfter, 0);
    }
    return spec + perAxis("dilation", h.dilation, w.dilation) + unlessDefault("groups", conv.groups, 1);
}

std::string epilogueSpec(const Epilogue& epilogue) {
    std::string spec = epilogue.bias ? ",bias=1" : "";
    std::string bounds;
    if (epilogue.activation == Activation::Clip) {
        // Adding zero turns -0 into 0, so that equal operators are spelled alike.
        bounds += std::isfinite(epilogue.clipMin) ? concat(",min=", epilogue.clipMin + 0.0F) : "";
        bounds += std::isfinite(epilogue.clipMax) ? concat(",max=", epilogue.clipMax + 0.0F) : "";
    }
    const bool activates = epilogue.activation == Activation::Clip ? !bounds.empty() //
                                                                   : epilogue.activation != Activation::None;
    if (activates) {
        spec += concat(",act=", nameOf(epilogue.activation), bounds);
    }
    if (epilogue.residual != Residual::None) {
        const Residual place = activates ? epilogue.residual : Residual::BeforeActivation;
        spec += concat(",residual=", residualNames[static_cast<std::size_t>(place)]);
    }
    return spec;
}

std::string formatSpec(const NumberFormat& format) {
    return concat(format.type == Precision::F32 ? "" : concat(",type=", nameOf(format.type)),
                  format.x == ElementType::I8 ? ",x=i8" : "",
                  format.y == ElementType::F32 ? "" : ",y=" + nameOf(format.y), format.rowRanges ? ",ranges=rows" : "",
                  unlessDefault("block", format.block, 0), format.zeros ? ",zeros=1" : "");
}

} // namespace

std::string_view nameOf(Precision precision) {
    return precisionNames.at(static_cast<std::size_t>(precision));
}

std::string_view nameOf(Activation activation) {
    return activationNames.at(static_cast<std::size_t>(activation));
}

Operator parseOperator(std::string_view spec) {
    const std::size_t colon = spec.find(':');
    const std::string kind(trimmed(spec.substr(0, colon)));
    if (kind != "matmul" && kind != "dense" && kind != "conv2d" && kind != "attention") {
        refuseSpec(concat(
            "'", kind, "' is not an operator; use matmul, dense, conv2d or attention, as in dense:m=128,n=768,k=768."));
    }
    Fields fields(kind, colon == std::string_view::npos ? std::string_view() : spec.substr(colon + 1));
    Operator op;
    if (kind == "conv2d") {
        op = {readConv(fields), readEpilogue(fields), readFormat(fields)};
        op.onSlices = fields.choice("slices", std::array{"0", "1"}) == 1;
    } else if (kind == "attention") {
        op.shape = readAttention(fields);
    } else if (Dense size{fields.required("m"), fields.required("n"), fields.required("k")}; kind == "dense") {
        op.epilogue = readEpilogue(fields);
        size.open = fields.choice("open", std::array{"0", "1"}) == 1;
        op.format = readFormat(fields);
        op.shape = size;
    } else {
        op.shape = Matmul{fields.integer("batch").value_or(1), size.m, size.n, size.k};
    }
    fields.requireComplete();
    validate(op);
    return op;
}

std::string specOf(const Operator& op) {
    return std::visit([](const auto& shape) { return shapeSpec(shape); }, op.shape) + epilogueSpec(op.epilogue) +
           formatSpec(op.format) + (op.onSlices ? ",slices=1" : "");
}

std::string taskIdOf(const Operator& op) {
    // The main sizes for people to read, and a hash for all that they leave out.
    std::string name;
    if (const auto* matmul = std::get_if<Matmul>(&op.shape)) {
        name = concat("matmul_", matmul->m, "x", matmul->n, "x", matmul->k);
    } else if (const auto* dense = std::get_if<Dense>(&op.shape)) {
        name = concat("dense_", dense->m, "x", dense->n, "x", dense->k);
    } else if (const auto* attention = std::get_if<Attention>(&op.shape)) {
        name = concat("attention_", attention->queries, "x", attention->keys, "x", attention->depth);
    } else {
        const auto& conv = std::get<Conv2d>(op.shape);
        name = concat("conv", conv.h.kernel, "x", conv.w.kernel, "_", conv.h.size, "x", conv.w.size, "_", conv.ci, "to",
                      conv.co);
    }
    if (op.format.type != Precision::F32) {
        name += concat("_", nameOf(op.format.type));
    }
    return concat(name, "_", shortHash(specOf(op)).substr(8));
}

} // namespace tw
