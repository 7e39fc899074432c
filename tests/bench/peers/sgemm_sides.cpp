#include "tests/bench/peers/problem.h"

#include <cblas.h>
#include <dnnl.h>
#include <optional>

namespace tw::bench {
namespace {

/// C[batch,m,n] = A[batch,m,k] x B, where B is [batch,k,n], or [n,k] if transposed.
struct Gemm {
    int batch, m, n, k;
    bool transposed;
    Buffer a, b;

    int bStride() const { return transposed ? k : n; }
    CBLAS_TRANSPOSE bOrder() const { return transposed ? CblasTrans : CblasNoTrans; }
};

/// The problem as a plain matrix product, if it is one.
std::optional<Gemm> asGemm(const Problem& problem) {
    const auto gemm = [&](std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k) {
        const bool weights = !problem.constants.empty();
        return Gemm{static_cast<int>(batch),
                    static_cast<int>(m),
                    static_cast<int>(n),
                    static_cast<int>(k),
                    weights,
                    problem.inputs[0],
                    weights ? problem.constants[0] : problem.inputs[1]};
    };
    if (problem.op.epilogue != Epilogue{}) {
        return std::nullopt;
    }
    if (const auto* matmul = std::get_if<Matmul>(&problem.op.shape)) {
        return gemm(matmul->batch, matmul->m, matmul->n, matmul->k);
    }
    if (const auto* dense = std::get_if<Dense>(&problem.op.shape)) {
        return gemm(1, dense->m, dense->n, dense->k);
    }
    const auto& conv = std::get<Conv2d>(problem.op.shape);
    if (conv.groups == 1 && conv.h == ConvAxis{conv.h.size, 1} && conv.w == ConvAxis{conv.w.size, 1}) {
        return gemm(1, conv.n * conv.h.size * conv.w.size, conv.co, conv.ci);
    }
    return std::nullopt;
}

/// BLAS cannot keep packed weights. The most that its users can do ahead is to choose their orientation.
Gemm withWeightsTurned(const Gemm& gemm) {
    Gemm turned = gemm;
    turned.transposed = false;
    turned.b = allocate(sizeof(float) * gemm.n * gemm.k);
    cblas_somatcopy(CblasRowMajor, CblasTrans, gemm.n, gemm.k, 1, gemm.b.get(), gemm.k, turned.b.get(), gemm.n);
    return turned;
}

template <typename Product>
void forEachMatrix(const Gemm& g, float* c, Product product) {
    for (std::ptrdiff_t i = 0; i < g.batch; ++i) {
        product(g.a.get() + i * g.m * g.k, g.b.get() + i * g.k * g.n, c + i * g.m * g.n);
    }
}

void oneDnnSgemm(const Gemm& g, float* output) {
    forEachMatrix(g, output, [&g](const float* a, const float* b, float* c) {
        dnnl_sgemm('N', g.transposed ? 'T' : 'N', g.m, g.n, g.k, 1, a, g.k, b, g.bStride(), 0, c, g.n);
    });
}

void openBlasSgemm(const Gemm& g, float* output) {
    forEachMatrix(g, output, [&g](const float* a, const float* b, float* c) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, g.bOrder(), g.m, g.n, g.k, 1, a, g.k, b, g.bStride(), 0, c, g.n);
    });
}

void openBlasSgemv(const Gemm& g, float* output) {
    forEachMatrix(g, output, [&g](const float* a, const float* b, float* c) {
        cblas_sgemv(CblasRowMajor, g.transposed ? CblasNoTrans : CblasTrans, g.transposed ? g.n : g.k, g.bStride(), 1,
                    b, g.bStride(), a, 1, 0, c, 1);
    });
}

void openBlasBatch(const Gemm& g, float* output) {
    cblas_sgemm_batch_strided(CblasRowMajor, CblasNoTrans, g.bOrder(), g.m, g.n, g.k, 1, g.a.get(), g.k, g.m * g.k,
                              g.b.get(), g.bStride(), g.k * g.n, 0, output, g.n, g.m * g.n, g.batch);
}

} // namespace

std::vector<Side> sgemmSides(const Problem& problem) {
    const std::optional<Gemm> given = asGemm(problem);
    if (!given) {
        return {};
    }
    std::vector<Side> sides;
    const auto add = [&](const std::string& maker, const std::string& name, void (*product)(const Gemm&, float*)) {
        const auto prepare = [&problem, product](const Gemm& gemm) {
            const Buffer c = allocate(problem.outputElements * sizeof(float));
            return Kernel{.run = [=] { product(gemm, c.get()); }, .output = [c] { return Buffer(c); }};
        };
        sides.push_back({maker, name, [=] { return prepare(*given); }});
        if (given->transposed) {
            sides.push_back({maker, name + ", W transposed ahead", [=] { return prepare(withWeightsTurned(*given)); }});
        }
    };
    add("oneDNN", "sgemm", oneDnnSgemm);
    add("OpenBLAS", "sgemm", openBlasSgemm);
    if (given->m == 1) {
        add("OpenBLAS", "sgemv", openBlasSgemv);
    }
    if (given->batch > 1) {
        add("OpenBLAS", "batched sgemm", openBlasBatch);
    }
    return sides;
}

} // namespace tw::bench
