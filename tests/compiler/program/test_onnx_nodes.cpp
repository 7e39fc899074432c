// ONNX's own node test cases. None may give a wrong value, and those of the manual's operators must give the right one.
#include "engine/compiler/graph/expansions/expansion.h"
#include "engine/compiler/onnx/onnx_reader.h"
#include "engine/compiler/program/lowering_rules.h"
#include "tests/compiler/program/compiled_model.h"

#include <onnx/onnx_pb.h>

#include <QRegularExpression>
#include <QTest>

#include <algorithm>
#include <set>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

/// The words in code type in the table under the heading "Operators".
std::set<std::string> listedOperators() {
    const QString manual = QString::fromStdString(bytesOf(pathFromText(MANUAL)));
    const QString table = manual.section("## Operators", 1, 1).section("\n|", 1).section("\n\n", 0, 0);
    std::set<std::string> operators;
    for (const QRegularExpressionMatch& match : QRegularExpression("`([A-Z]\\w+)`").globalMatch(table)) {
        operators.insert(match.captured(1).toStdString());
    }
    return operators;
}

/// Which of a case's inputs become initializers. The cases pass everything as inputs, even what decides a shape.
enum class Stored { Nothing, WhatDecidesShapes, AllButTheFirst, Everything };

struct NodeCase {
    explicit NodeCase(const fs::path& folder) : name(pathText(folder.filename())), data(folder / "test_data_set_0") {
        if (!model.ParseFromString(bytesOf(folder / "model.onnx"))) {
            throw std::runtime_error(concat(folder, " has no model"));
        }
    }

    static ElementType typeOf(const onnx::ValueInfoProto& info) {
        return graph::typeNumbered(info.type().tensor_type().elem_type());
    }

    bool hasOnly(const std::function<bool(ElementType)>& admits) const {
        return std::ranges::all_of(model.graph().input(), admits, typeOf) &&
               std::ranges::all_of(model.graph().output(), admits, typeOf);
    }

    bool usesOnly(const std::set<std::string>& operators) const {
        return std::ranges::all_of(model.graph().node(), [&](const auto& node) {
            return node.domain().empty() && operators.contains(node.op_type());
        });
    }

    fs::path fileOf(const char* role, int index) const { return data / concat(role, '_', index, ".pb"); }

    std::vector<int> storedInputs(Stored stored) const {
        const std::string& op = model.graph().node(0).op_type();
        std::vector<int> indices;
        for (int index = 0; stored != Stored::Nothing && index < model.graph().input_size(); ++index) {
            const bool decides = !isFloat(typeOf(model.graph().input(index))) || op == "Resize" || op == "Upsample" ||
                                 (op == "OneHot" && index == 1);
            if (stored == Stored::Everything || (index > 0 && (stored == Stored::AllButTheFirst || decides))) {
                indices.push_back(index);
            }
        }
        return indices;
    }

    /// With everything stored, the outputs are folded, and nothing is compiled. Throws InputError for a refusal.
    std::vector<Tensor> run(Stored stored) const {
        onnx::ModelProto changed = model;
        NamedTensors inputs;
        ModelOptions sizes;
        for (int index = 0; index < model.graph().input_size(); ++index) {
            const std::string& input = model.graph().input(index).name();
            if (std::ranges::count(storedInputs(stored), index) > 0) {
                onnx::TensorProto& weight = *changed.mutable_graph()->add_initializer();
                if (!weight.ParseFromString(bytesOf(fileOf("input", index)))) {
                    throw std::runtime_error(concat(fileOf("input", index), " is no tensor"));
                }
                weight.set_name(input);
                continue;
            }
            const graph::Integers& shape = (inputs[input] = graph::readTensorFile(fileOf("input", index))).shape;
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                if (shape[axis] == 0) {
                    sizes.dims[concat(input, ':', axis)] = {0, 0};
                }
            }
        }
        const QTemporaryDir folder;
        const fs::path file = pathFromText(folder.filePath("model.onnx").toStdString());
        writeBytes(file, changed.SerializeAsString());
        if (stored != Stored::Everything) {
            CompiledModel compiled({.model = file, .sizes = sizes});
            const std::vector<Tensor> outputs = compiled.run(inputs);
            return compiled.status == ModelRan ? outputs
                                               : throw InputError("bad_index", "An index lies outside its table.");
        }
        const graph::Graph graph = graph::loadModel(file).graph;
        graph::Constants constants(graph, graph::Constants::budgetForWeights);
        return transformed(graph.outputs, [&](graph::ValueId id) { return constants.get(id); });
    }

    std::vector<Tensor> expected() const {
        int index = 0;
        return transformed(model.graph().output(),
                           [&](const auto&) { return graph::readTensorFile(fileOf("output", index++)); });
    }

    /// Whether the case itself is at fault. The manual explains these.
    bool isDisputed() const {
        if (name.starts_with("test_resize_downsample_scales_") && name.ends_with("_align_corners")) {
            // Older releases of ONNX expect corners that are not aligned.
            return std::abs(expected()[0].floats().back() - graph::readTensorFile(fileOf("input", 0)).floats().back()) >
                   0.01F;
        }
        if (name.find("BFLOAT16") != std::string::npos) {
            // Older releases file these values as uint16.
            return expected()[0].type == ElementType::U16 ||
                   graph::readTensorFile(fileOf("input", 0)).type == ElementType::U16;
        }
        return name == "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True";
    }

    std::string name;
    fs::path data;
    onnx::ModelProto model;
};

/// The limits that the manual gives.
bool isDocumented(const QString& refusal) {
    static const QRegularExpression limits(
        "opset 7 or later|training mode|\\(MaxPool\\) is not supported with its output|in float64|"
        "computes in float8|reduction 'mean'");
    return refusal.contains(limits);
}

} // namespace

class TestOnnxNodes : public QObject {
    Q_OBJECT

    const std::set<std::string> operators_ = listedOperators();
    int cases_ = 0, compiled_ = 0, onlyFolded_ = 0, disputed_ = 0;

private slots:
    void theManualListsEveryOperator() {
        std::set<std::string> operators = {"Constant"};
        for (const auto& [op, rule] : network::loweringRules()) {
            operators.emplace(op);
        }
        for (const auto& [op, rule] : graph::expansionRules()) {
            operators.emplace(op.substr(op.find_last_of('.') + 1));
        }
        operators.erase(std::string(graph::diagonalOp));
        operators.erase(std::string(graph::recurrenceOp));
        QCOMPARE(join({operators_.begin(), operators_.end()}, " "), join({operators.begin(), operators.end()}, " "));
    }

    void agrees_data() {
        const fs::path root = pathFromText(
            qEnvironmentVariable("TUNEWRIGHT_ONNX_NODE_TESTS", "/usr/share/libonnx-testdata/data/node").toStdString());
        if (!fs::is_directory(root)) {
            QSKIP("Install libonnx-testdata, or set TUNEWRIGHT_ONNX_NODE_TESTS to ONNX's folder of node tests.");
        }
        QTest::addColumn<QString>("folder");
        for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(root), {})) {
            ++cases_;
            if (NodeCase(folder).hasOnly([](ElementType type) { return tw::bytesOf(type) != 0; })) {
                QTest::newRow(pathText(folder.filename()).c_str()) << QString::fromStdString(pathText(folder));
            }
        }
    }

    void agrees() {
        QFETCH(QString, folder);
        const NodeCase test(pathFromText(folder.toStdString()));
        if (test.isDisputed()) {
            ++disputed_;
            QSKIP("This case is at fault.");
        }
        // The cases round each step of a narrow float. Those of windows have four decimals, of pi or of their values.
        const bool isNarrow = !test.hasOnly([](ElementType type) { return !isFloat(type) || tw::bytesOf(type) > 2; });
        const bool isRough = QString::fromStdString(test.name).contains(
            QRegularExpression("(blackman|hamming|hann)window|last_window_starts_on_pad"));
        const double tolerance = isNarrow ? 2e-2 : isRough ? 1e-3 : 1e-5;
        const auto refusalWith = [&](Stored stored) {
            return refusalOf([&] { VERIFY_TENSORS(test.run(stored), test.expected(), tolerance); });
        };
        QString refusal = refusalWith(Stored::Nothing);
        if (!refusal.isEmpty() && !test.storedInputs(Stored::WhatDecidesShapes).empty()) {
            refusal = refusalWith(Stored::WhatDecidesShapes);
        }
        if (refusal.isEmpty() && !test.storedInputs(Stored::AllButTheFirst).empty()) {
            QCOMPARE(refusalWith(Stored::AllButTheFirst), "");
        }
        const QString notFolded = refusalWith(Stored::Everything);
        if (refusal.isEmpty()) {
            QCOMPARE(notFolded, "");
        } else if (test.usesOnly(operators_) && !isDocumented(refusal)) {
            // Even its first input decides a shape.
            VERIFY_CONTAINS(refusal, "known only when the model runs");
            QCOMPARE(notFolded, "");
        }
        (refusal.isEmpty() ? compiled_ : onlyFolded_) += !QTest::currentTestFailed() && notFolded.isEmpty() ? 1 : 0;
    }

    void cleanupTestCase() const {
        qInfo("Of %d cases, %d agree compiled and folded, %d only folded, and %d are disputed. The rest are refused.",
              cases_, compiled_, onlyFolded_, disputed_);
    }
};

QTEST_GUILESS_MAIN(TestOnnxNodes)
#include "test_onnx_nodes.moc"
