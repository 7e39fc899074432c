// ONNX's own node test cases, for every operator that the manual lists.
#include "engine/compiler/onnx/onnx_reader.h"
#include "engine/compiler/program/lowering_rules.h"
#include "tests/compiler/program/compiled_model.h"

#include <onnx/onnx_pb.h>

#include <QRegularExpression>
#include <QTest>

#include <algorithm>
#include <limits>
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

bool holdsFloats(const onnx::ValueInfoProto& info) {
    return info.type().tensor_type().elem_type() == onnx::TensorProto::FLOAT;
}

/// Whether it computes in float32 with listed operators alone.
bool isCovered(const onnx::GraphProto& graph, const std::set<std::string>& operators) {
    return graph.input_size() > 0 && holdsFloats(graph.input(0)) && holdsFloats(graph.output(0)) &&
           std::ranges::all_of(graph.node(), [&](const auto& node) {
               return node.domain().empty() && (operators.contains(node.op_type()) || node.op_type() == "Constant");
           });
}

/// For the cases that the manual excludes: what their refusal must say.
QString expectedRefusal(const std::string& name, const onnx::ModelProto& model) {
    if (model.opset_import(0).version() < 7) {
        return "opset 7 or later";
    }
    if (name.find("training") != std::string::npos) {
        return "training mode";
    }
    const auto& dimensions = model.graph().input(0).type().tensor_type().shape().dim();
    if (std::ranges::any_of(dimensions, [](const auto& dimension) { return dimension.dim_value() == 0; })) {
        return "gives no size";
    }
    return std::ranges::all_of(model.graph().output(), holdsFloats) ? "" : "is not supported with its output";
}

struct NodeCase {
    explicit NodeCase(const fs::path& folder) : data(folder / "test_data_set_0") {
        if (!model.ParseFromString(bytesOf(folder / "model.onnx"))) {
            throw std::runtime_error(concat(folder, " has no model"));
        }
    }

    fs::path fileOf(const char* role, int index) const { return data / concat(role, '_', index, ".pb"); }

    /// The cases pass everything as inputs. What decides a shape becomes an initializer, as exporters write it, and
    /// so does every input from `firstWeight` on.
    std::vector<Floats> run(int firstWeight = std::numeric_limits<int>::max()) const {
        onnx::ModelProto changed = model;
        const std::string& op = model.graph().node(0).op_type();
        NamedTensors inputs;
        for (int index = 0; index < model.graph().input_size(); ++index) {
            const onnx::ValueInfoProto& input = model.graph().input(index);
            if (index < firstWeight && (index == 0 || (holdsFloats(input) && op != "Resize" && op != "Upsample"))) {
                inputs[input.name()] = graph::readTensorFile(fileOf("input", index));
                continue;
            }
            onnx::TensorProto& weight = *changed.mutable_graph()->add_initializer();
            if (!weight.ParseFromString(bytesOf(fileOf("input", index)))) {
                throw std::runtime_error(concat(fileOf("input", index), " is no tensor"));
            }
            weight.set_name(input.name());
        }
        const QTemporaryDir folder;
        const fs::path file = pathFromText(folder.filePath("model.onnx").toStdString());
        writeBytes(file, changed.SerializeAsString());
        return runCompiled({.model = file}, inputs);
    }

    std::vector<Floats> expected() const {
        std::vector<Floats> outputs;
        outputs.reserve(model.graph().output_size());
        for (int index = 0; index < model.graph().output_size(); ++index) {
            outputs.push_back(graph::readTensorFile(fileOf("output", index)).floats());
        }
        return outputs;
    }

    /// Whether ONNX Runtime does not give the expected values either. The manual explains these cases.
    bool isDisputed(const std::string& name) const {
        if (name.starts_with("test_resize_downsample_scales_") && name.ends_with("_align_corners")) {
            // Older releases of ONNX expect corners that are not aligned.
            return std::abs(expected()[0].back() - graph::readTensorFile(fileOf("input", 0)).floats().back()) > 0.01F;
        }
        return name == "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True";
    }

    fs::path data;
    onnx::ModelProto model;
};

} // namespace

class TestOnnxNodes : public QObject {
    Q_OBJECT

    int passed_ = 0;
    int refused_ = 0;

private slots:
    void theManualListsEveryOperator() {
        std::set<std::string> operators = {"Conv", "Gemm", "MatMul"};
        for (const network::LoweringRules& rules :
             {network::elementwiseRules(), network::copyRules(), network::reductionRules(), network::windowRules()}) {
            for (const auto& [op, rule] : rules) {
                operators.emplace(op);
            }
        }
        const std::set<std::string> listed = listedOperators();
        QCOMPARE(join({listed.begin(), listed.end()}, " "), join({operators.begin(), operators.end()}, " "));
    }

    void agrees_data() {
        const fs::path root = pathFromText(
            qEnvironmentVariable("TUNEWRIGHT_ONNX_NODE_TESTS", "/usr/share/libonnx-testdata/data/node").toStdString());
        if (!fs::is_directory(root)) {
            QSKIP("Install libonnx-testdata, or set TUNEWRIGHT_ONNX_NODE_TESTS to ONNX's folder of node tests.");
        }
        QTest::addColumn<QString>("folder");
        const std::set<std::string> operators = listedOperators();
        for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(root), {})) {
            if (isCovered(NodeCase(folder).model.graph(), operators)) {
                QTest::newRow(pathText(folder.filename()).c_str()) << QString::fromStdString(pathText(folder));
            }
        }
    }

    void agrees() {
        QFETCH(QString, folder);
        const NodeCase test(pathFromText(folder.toStdString()));
        const std::string name = QTest::currentDataTag();
        if (test.isDisputed(name)) {
            QSKIP("ONNX Runtime disagrees with this case.");
        }
        if (const QString refusal = expectedRefusal(name, test.model); !refusal.isEmpty()) {
            VERIFY_CONTAINS(refusalOf([&] { test.run(); }), refusal);
            ++refused_;
            return;
        }
        // One case gives its expected values to four decimals.
        const double tolerance = name.ends_with("last_window_starts_on_pad") ? 1e-3 : 1e-5;
        QCOMPARE(refusalOf([&] { VERIFY_CLOSE(test.run(), test.expected(), tolerance); }), "");
        QCOMPARE(refusalOf([&] { VERIFY_CLOSE(test.run(0), test.expected(), tolerance); }), "");
        if (std::ranges::count_if(test.model.graph().input(), holdsFloats) > 1) {
            QCOMPARE(refusalOf([&] { VERIFY_CLOSE(test.run(1), test.expected(), tolerance); }), "");
        }
        passed_ += QTest::currentTestFailed() ? 0 : 1;
    }

    void cleanupTestCase() const { qInfo("%d cases agree, and %d are refused as documented.", passed_, refused_); }
};

QTEST_GUILESS_MAIN(TestOnnxNodes)
#include "test_onnx_nodes.moc"
