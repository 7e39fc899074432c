// Each function here follows the emitter of the same algorithm in engine/codegen.
#include "engine/compiler/families/loop_nest.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
    return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string sizeText(std::int64_t floats) {
    const std::int64_t bytes = floats * std::int64_t{sizeof(float)};
    return bytes < 1024 ? concat(bytes, " bytes") : concat(divideUp(bytes, 1024), " KiB");
}

/// Such as "6" or "6, 5".
std::string sizesOf(const Tiling& tiling) {
    std::vector<std::string> sizes;
    sizes.reserve(tiling.runs.size());
    for (const TileRun& run : tiling.runs) {
        sizes.push_back(concat(run.size));
    }
    return join(sizes, " or ");
}

class NestWriter {
public:
    explicit NestWriter(const Plan& plan) : plan_(plan), schedule_(plan.schedule), product_(plan.product) {}

    std::string write() {
        heading();
        if (plan_.jobs() > 1) {
            loop(concat("parallel for job in 0..", plan_.jobs()), sharingText());
        }
        if (isWinograd(schedule_.algorithm)) {
            winograd();
        } else if (schedule_.algorithm == Algorithm::Depthwise) {
            depthwise();
        } else if (schedule_.algorithm == Algorithm::Dot) {
            dot();
        } else {
            direct();
        }
        return std::move(text_);
    }

private:
    void line(std::string_view code) { text_ += concat(std::string(2 * depth_, ' '), code, "\n"); }

    void loop(std::string_view head, const std::string& remark = {}) {
        line(concat(head, ":", remark.empty() ? "" : "  # ", remark));
        ++depth_;
    }

    /// A loop of one turn is not generated.
    void repeat(std::string_view name, std::int64_t count, const std::string& remark = {}) {
        if (count > 1) {
            loop(concat("for ", name, " in 0..", count), remark);
        }
    }

    bool isConvolution() const { return std::holds_alternative<Conv2d>(plan_.op.shape); }

    std::string rowNoun() const {
        if (isWinograd(schedule_.algorithm)) {
            return "patch";
        }
        return isConvolution() ? "pixel" : "row";
    }

    std::string columnNoun() const { return isConvolution() ? "channel" : "column"; }

    static std::string plural(const std::string& noun) { return noun + (noun == "patch" ? "es" : "s"); }

    void heading() {
        line(concat("# ", product_.rows, " ", plural(rowNoun()), " x ", product_.columns, " ", plural(columnNoun()),
                    ", depth ", product_.depth));
        line(concat("# ", nameOf(plan_.target.isa), ": ", plan_.target.lanes(), " floats a vector"));
        line(concat("# sums in ", plan_.rows.tiles.largest() * plan_.tileVectors(), " of ",
                    plan_.target.vectorRegisters(), " registers"));
        if (plan_.hasConstantWeights()) {
            line(concat("# W packed once: ", sizeText(plan_.packed().size)));
        }
        if (plan_.scratch().size > 0) {
            line(concat("# scratch for a job: ", sizeText(plan_.scratch().size)));
        }
        text_ += "\n";
    }

    std::string sharingText() const {
        std::vector<std::string> parts;
        const auto add = [&](std::int64_t count, const std::string& what) {
            if (count > 1) {
                parts.push_back(concat(what, " in ", count, " parts"));
            }
        };
        add(plan_.batchParts, schedule_.algorithm == Algorithm::Depthwise ? "lines" : "batches");
        add(plan_.rows.parts, plural(rowNoun()));
        add(plan_.columns.parts, plural(columnNoun()));
        return join(parts, ", ");
    }

    void batches(std::string_view name) {
        repeat(name, divideUp(product_.batches * product_.groups, plan_.batchParts));
    }

    void blocks(const Partition& partition, const std::string& noun) {
        repeat(noun + "_block", partition.blocksPerPart(),
               concat("up to ", partition.blockExtent(), " ", plural(noun)));
    }

    void rowBlocks() { blocks(plan_.rows, rowNoun()); }
    void columnBlocks() { blocks(plan_.columns, columnNoun()); }
    void depthBlocks() { repeat("depth_block", plan_.depth.count(), concat(sizesOf(plan_.depth), " deep")); }

    void tiles(Order order, bool inBlocks = true) {
        const auto tilesOf = [&](const Partition& partition, const std::string& noun) {
            repeat(noun + "_tile", inBlocks ? partition.blockTiles : partition.partTiles(),
                   concat(sizesOf(partition.tiles), " ", partition.tiles.largest() == 1 ? noun : plural(noun)));
        };
        if (order == Order::Rows) {
            tilesOf(plan_.rows, rowNoun());
        }
        tilesOf(plan_.columns, columnNoun());
        if (order == Order::Columns) {
            tilesOf(plan_.rows, rowNoun());
        }
    }

    std::string input() const { return plan_.hasConstantWeights() ? "X" : "A"; }
    std::string weights() const { return plan_.hasConstantWeights() ? "W" : "B"; }
    std::string sums() const {
        return concat("sums[", plan_.rows.tiles.largest(), " x ", plan_.columns.tiles.largest(), "]");
    }

    std::string unrolling() const { return schedule_.unroll > 1 ? concat("unrolled by ", schedule_.unroll) : ""; }

    void multiplyAdd(std::int64_t steps) {
        loop(concat("for k in 0..", steps), unrolling());
        if (schedule_.prefetch != Prefetch::None) {
            line(concat("prefetch ", schedule_.prefetch == Prefetch::Ahead ? "further on in " : "the next panel of ",
                        weights()));
        }
        line(concat("sums += ", input(), "[", plan_.rows.tiles.largest(), ", k] * ", weights(), "[k, ",
                    plan_.columns.tiles.largest(), "]"));
        --depth_;
    }

    void prefetchOutput() {
        if (schedule_.prefetchOutput) {
            line("prefetch the output tile");
        }
    }

    /// The value with the epilogue applied.
    std::string finished(std::string value) const {
        const Epilogue& epilogue = plan_.op.epilogue;
        value += epilogue.bias ? " + bias" : "";
        value += epilogue.residual == Residual::BeforeActivation ? " + residual" : "";
        if (epilogue.activation != Activation::None) {
            const Activation kind = epilogue.activation;
            value = concat(kind == Activation::Relu   ? "relu("
                           : kind == Activation::Clip ? "clip("
                                                      : "prelu(",
                           value, ")");
        }
        return value + (epilogue.residual == Residual::AfterActivation ? " + residual" : "");
    }

    void copyIf(bool wanted, std::string_view what) {
        if (wanted) {
            line(concat("copy ", what, " to scratch"));
        }
    }

    void direct() {
        batches(product_.groups > 1 ? "image_and_group" : isConvolution() ? "image" : "batch");
        const std::string left = concat("the block of ", input());
        if (schedule_.blockOrder == Order::Rows) {
            rowBlocks();
            copyIf(plan_.stagesInput(), "padded input lines");
            depthBlocks();
            copyIf(schedule_.packA, left);
            columnBlocks();
            copyIf(schedule_.packB, "the block of B");
        } else {
            columnBlocks();
            depthBlocks();
            copyIf(schedule_.packB, "the block of B");
            rowBlocks();
            copyIf(schedule_.packA, left);
        }
        tiles(schedule_.tileOrder);
        directTile();
    }

    void directTile() {
        prefetchOutput();
        line(concat(sums(), " = 0"));
        const int tile = depth_;
        std::int64_t steps = plan_.depth.largest();
        if (!product_.linear) {
            const ConvAxis& w = plan_.conv().w;
            const std::int64_t pixelStride = plan_.stagesInput() ? product_.depth : product_.inputStride();
            const bool wholeLines = w.dilation == 1 && steps == pixelStride;
            repeat("window_y", plan_.conv().h.kernel, wholeLines && w.kernel > 1 ? "k spans a line" : "");
            repeat("window_x", wholeLines ? 1 : w.kernel);
            steps *= wholeLines ? w.kernel : 1;
        }
        multiplyAdd(steps);
        depth_ = tile;
        if (plan_.depth.count() == 1) {
            line(concat("output = ", finished("sums")));
            return;
        }
        line("if depth_block > 0: sums += output");
        if (plan_.op.epilogue != Epilogue{}) {
            line(concat("if depth_block == ", plan_.depth.count() - 1, ": sums = ", finished("sums")));
        }
        line("output = sums");
    }

    void dot() {
        batches("batch");
        copyIf(!plan_.hasConstantWeights(), "B, transposed,");
        tiles(Order::Rows, false);
        line(concat(sums(), " = 0  # a vector each"));
        loop(concat("for k in 0..", product_.depth, " step ", plan_.target.lanes()), unrolling());
        line(concat("sums += ", input(), "[", plan_.rows.tiles.largest(), ", k] * ", weights(), "[",
                    plan_.columns.tiles.largest(), ", k]"));
        --depth_;
        line(concat("output = ", finished("sum_of_lanes(sums)")));
    }

    void depthwise() {
        columnBlocks();
        rowBlocks();
        batches("output_line");
        tiles(schedule_.tileOrder);
        prefetchOutput();
        if (schedule_.prefetch != Prefetch::None) {
            line(concat("prefetch X, ", counted(schedule_.prefetch == Prefetch::Next ? 2 : 1, "tile"), " ahead"));
        }
        line(concat(sums(), " = 0"));
        const int tile = depth_;
        repeat("window_y", plan_.conv().h.kernel);
        repeat("window_x", plan_.conv().w.kernel, "unrolled");
        line("sums += X * W  # channel by channel");
        depth_ = tile;
        line(concat("output = ", finished("sums")));
    }

    void winograd() {
        const std::int64_t edge = winogradEdge(schedule_.algorithm);
        const std::string name = concat("winograd_", edge, "x", edge);
        const std::string eachRow =
            concat("for ", rowNoun(), " in 0..", std::min(plan_.rows.blockExtent(), product_.rows));
        rowBlocks();
        const int rowBlock = depth_;
        line(concat(eachRow, ": scratch = ", name, "(", input(), ")"));
        columnBlocks();
        const int block = depth_;
        repeat("product", product_.taps, "of the transformed operands");
        tiles(schedule_.tileOrder);
        line(concat(sums(), " = 0"));
        multiplyAdd(product_.depth);
        line("products = sums");
        depth_ = block;
        loop(eachRow);
        line(concat("output = ", finished(concat("inverse_", name, "(products)"))));
        depth_ = rowBlock;
        loop(eachRow, "the guard");
        line("if the patch has a NaN, an infinity or an outlier: compute it directly");
    }

    const Plan& plan_;
    const Schedule& schedule_;
    const Product& product_;
    std::string text_;
    int depth_ = 0;
};

} // namespace

std::string loopNestOf(const Plan& plan) {
    return NestWriter(plan).write();
}

} // namespace tw
