#include "tests/bench/peers/problem.h"

#include <dnnl.hpp>
#include <map>

namespace tw::bench {
namespace {

using Desc = dnnl::memory::desc;
using Dims = dnnl::memory::dims;
using Tag = dnnl::memory::format_tag;

Desc floats(const Dims& dims, Tag tag) {
    return {dims, dnnl::memory::data_type::f32, tag};
}

/// Makes one primitive ready to run. Its arguments are converted ahead to the layouts that it asks for.
class Primitive {
public:
    Primitive(const Problem& problem, const Desc& source, const Desc& weights, const Desc& output,
              const Dims& channelDims)
        : problem_(problem), output_(output) {
        const Epilogue& epilogue = problem.op.epilogue;
        given_[DNNL_ARG_SRC] = {source, problem.inputs[0]};
        given_[DNNL_ARG_WEIGHTS] = {weights, problem.constants.empty() ? problem.inputs[1] : problem.constants[0]};
        if (epilogue.bias) {
            bias = floats(channelDims, channelDims.size() == 1 ? Tag::a : Tag::ab);
            given_[DNNL_ARG_BIAS] = {bias, problem.constants[1]};
        }
        addResidualIf(Residual::BeforeActivation);
        addActivation();
        addResidualIf(Residual::AfterActivation);
        attributes.set_post_ops(postOps_);
        attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    }

    Kernel ready(const dnnl::primitive_desc& description) {
        std::map<int, dnnl::memory> arguments;
        for (const auto& [argument, tensor] : given_) {
            dnnl::memory plain(tensor.first, engine, tensor.second.get());
            const Desc wanted = description.query_md(dnnl::query::exec_arg_md, argument);
            arguments[argument] = wanted.is_zero() || wanted == tensor.first ? plain : converted(plain, wanted);
        }
        arguments[DNNL_ARG_DST] = allocated(description.dst_desc());
        arguments[DNNL_ARG_SCRATCHPAD] = allocated(description.scratchpad_desc());

        // The C interface takes this list as it is, where the C++ one would copy it on every call.
        std::vector<dnnl_exec_arg_t> list;
        list.reserve(arguments.size());
        for (const auto& [argument, memory] : arguments) {
            list.push_back({argument, memory.get()});
        }
        return {.run =
                    [primitive = dnnl::primitive(description), stream = stream_, list, arguments, kept = buffers_] {
                        dnnl_primitive_execute(primitive.get(), stream.get(), static_cast<int>(list.size()),
                                               list.data());
                    },
                .output =
                    [self = *this, result = arguments[DNNL_ARG_DST]]() mutable {
                        self.converted(result, self.output_);
                        return self.buffers_.back();
                    },
                .detail = description.impl_info_str()};
    }

    dnnl::engine engine{dnnl::engine::kind::cpu, 0};
    dnnl::primitive_attr attributes;
    Desc bias;

private:
    void addResidualIf(Residual place) {
        if (problem_.op.epilogue.residual == place) {
            given_[DNNL_ARG_ATTR_MULTIPLE_POST_OP(postOps_.len()) | DNNL_ARG_SRC_1] = {output_, problem_.inputs.back()};
            postOps_.append_binary(dnnl::algorithm::binary_add, floats(output_.get_dims(), Tag::any));
        }
    }

    void addActivation() {
        const Epilogue& epilogue = problem_.op.epilogue;
        if (epilogue.activation == Activation::Relu) {
            postOps_.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
        } else if (epilogue.activation == Activation::Clip) {
            postOps_.append_eltwise(dnnl::algorithm::eltwise_clip, epilogue.clipMin, epilogue.clipMax);
        } else if (epilogue.activation == Activation::PRelu) {
            given_[DNNL_ARG_ATTR_MULTIPLE_POST_OP(postOps_.len()) | DNNL_ARG_WEIGHTS] = {
                floats({output_.get_dims()[1]}, Tag::a), problem_.constants.back()};
            postOps_.append_prelu(1 << 1);
        }
    }

    dnnl::memory allocated(const Desc& layout) {
        buffers_.push_back(allocate(layout.get_size()));
        return {layout, engine, buffers_.back().get()};
    }

    dnnl::memory converted(dnnl::memory& from, const Desc& layout) {
        dnnl::memory to = allocated(layout);
        dnnl::reorder(from, to).execute(stream_, from, to);
        stream_.wait();
        return to;
    }

    const Problem& problem_;
    Desc output_;
    dnnl::stream stream_{engine};
    dnnl::post_ops postOps_;
    std::map<int, std::pair<Desc, Buffer>> given_;
    std::vector<Buffer> buffers_;
};

Kernel matmul(const Problem& problem, const Matmul& shape) {
    const auto matrices = [&shape](std::int64_t rows, std::int64_t columns) {
        return shape.batch == 1 ? floats({rows, columns}, Tag::ab) : floats({shape.batch, rows, columns}, Tag::abc);
    };
    const Desc a = matrices(shape.m, shape.k), b = matrices(shape.k, shape.n), c = matrices(shape.m, shape.n);
    Primitive p(problem, a, b, c, {});
    return p.ready(dnnl::matmul::primitive_desc(p.engine, a, b, c, p.attributes));
}

Kernel denseAsMatmul(const Problem& problem, const Dense& shape) {
    const Desc x = floats({shape.m, shape.k}, Tag::ab), y = floats({shape.m, shape.n}, Tag::ab);
    Primitive p(problem, x, floats({shape.k, shape.n}, Tag::ba), y, {1, shape.n});
    return p.ready(
        dnnl::matmul::primitive_desc(p.engine, x, floats({shape.k, shape.n}, Tag::any), p.bias, y, p.attributes));
}

Kernel innerProduct(const Problem& problem, const Dense& shape) {
    const Desc x = floats({shape.m, shape.k}, Tag::ab), y = floats({shape.m, shape.n}, Tag::ab);
    Primitive p(problem, x, floats({shape.n, shape.k}, Tag::ab), y, {shape.n});
    return p.ready(dnnl::inner_product_forward::primitive_desc(p.engine, dnnl::prop_kind::forward_inference, x,
                                                               floats({shape.n, shape.k}, Tag::any), p.bias, y,
                                                               p.attributes));
}

Kernel convolution(const Problem& problem, const Conv2d& c, Tag inputLayout, Tag outputLayout) {
    const Dims x{c.n, c.ci, c.h.size, c.w.size}, y{c.n, c.co, c.h.outputs(), c.w.outputs()};
    const Desc weights = c.groups == 1
                             ? floats({c.co, c.ci, c.h.kernel, c.w.kernel}, Tag::oihw)
                             : floats({c.groups, c.co / c.groups, c.ci / c.groups, c.h.kernel, c.w.kernel}, Tag::goihw);
    Primitive p(problem, floats(x, Tag::nhwc), weights, floats(y, Tag::nhwc), {c.co});
    return p.ready(dnnl::convolution_forward::primitive_desc(
        p.engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto, floats(x, inputLayout),
        floats(weights.get_dims(), Tag::any), p.bias, floats(y, outputLayout), {c.h.stride, c.w.stride},
        {c.h.dilation - 1, c.w.dilation - 1}, {c.h.padBefore, c.w.padBefore}, {c.h.padAfter, c.w.padAfter},
        p.attributes));
}

} // namespace

std::vector<Side> oneDnnSides(const Problem& problem) {
    if (const auto* shape = std::get_if<Matmul>(&problem.op.shape)) {
        return {{"oneDNN", "matmul", [&problem, shape] { return matmul(problem, *shape); }}};
    }
    if (const auto* shape = std::get_if<Dense>(&problem.op.shape)) {
        return {{"oneDNN", "matmul", [&problem, shape] { return denseAsMatmul(problem, *shape); }},
                {"oneDNN", "inner product", [&problem, shape] { return innerProduct(problem, *shape); }}};
    }
    const auto& shape = std::get<Conv2d>(problem.op.shape);
    const auto side = [&](const std::string& variant, Tag input, Tag output) {
        return Side{"oneDNN", variant,
                    [&problem, &shape, input, output] { return convolution(problem, shape, input, output); }};
    };
    std::vector sides{side("its own layouts", Tag::any, Tag::any), side("NHWC", Tag::nhwc, Tag::nhwc)};
    // Left to choose, it may take NHWC although its blocked kernels are faster.
    const bool wide = dnnl::get_effective_cpu_isa() >= dnnl::cpu_isa::avx512_core;
    const Tag blocked = wide ? Tag::nChw16c : Tag::nChw8c;
    sides.push_back(side("blocked channels", shape.ci < 8 ? Tag::nchw : blocked, blocked));
    return sides;
}

} // namespace tw::bench
