// Reading files: real models, external weights, and files that are damaged or no models at all.
#include "tests/compiler/graph/text_model.h"

#include <QCoreApplication>
#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

constexpr const char* twoLayers = R"((float[1,20] x, float[20,30] W, float[30] B, float[30,4] U) => (float[] y) {
    a = MatMul(x, W)  b = Add(a, B)  y = MatMul(b, U) })";
constexpr const char* twoTasks = "dense:m=1,n=30,k=20,bias=1; dense:m=1,n=4,k=30";

std::int64_t flopOf(const TaskList& list) {
    std::int64_t flop = 0;
    for (const Task& task : list.tasks) {
        flop += task.count * task.flop.value();
    }
    return flop;
}

std::vector<std::vector<float>> constantsOfLayer(const fs::path& path, std::size_t index) {
    const graph::Model model = graph::loadModel(path);
    return foldedConstants(model.graph, model.layers.at(index));
}

QString noticesOf(const TaskList& list) {
    return QString::fromStdString(join(list.notices, " "));
}

} // namespace

class ModelFiles : public QObject {
    Q_OBJECT

private slots:
    void bundledExampleIsBesideThePrograms() {
        const fs::path path =
            pathFromText(QCoreApplication::applicationDirPath().toStdString()) / "examples" / "resnet_mini.onnx";
        QVERIFY(fs::file_size(path) < 2'000'000);
        const TaskList list = tasksOfModel(path);
        QCOMPARE(list.tasks.size(), 7U);
        VERIFY_CONTAINS(tasksText(list), "2 x conv2d:h=56,w=56,ci=64,co=64,k=3,pad=1,bias=1,act=relu,residual=1");
        QVERIFY(list.notices.empty());
    }

    void realModels_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<qint64>("flop");
        QTest::addColumn<int>("nodes");
        QTest::newRow("ResNet-50") << "light_resnet50.onnx" << 8'178'368'512LL << 415;
        QTest::newRow("VGG-19") << "light_vgg19.onnx" << 39'264'124'928LL << 82;
        QTest::newRow("ShuffleNet") << "light_shufflenet.onnx" << 249'329'056LL << 446;
        QTest::newRow("SqueezeNet") << "light_squeezenet.onnx" << 698'303'872LL << 105;
        QTest::newRow("MTCNN") << "mtcnn_rnet.onnx" << 3'061'536LL << 19;
        QTest::newRow("MNIST") << "mnist_8/model.onnx" << 1'573'120LL << 12;
        QTest::newRow("super-resolution") << "super_resolution_10/model.onnx" << 5'969'739'776LL << 12;
        QTest::newRow("YuNet") << "yunet_s_dynamic.onnx" << 172'112'000LL << 154;
    }

    void realModels() {
        QFETCH(QString, file);
        const QString data = qEnvironmentVariable("TUNEWRIGHT_TEST_DATA");
        if (data.isEmpty()) {
            QSKIP("TUNEWRIGHT_TEST_DATA is not set.");
        }
        const fs::path path = pathFromText((data + "/onnx/" + file).toStdString());
        ModelOptions options;
        for (const std::string& name : missingDimensions(inputsOfModel(path))) {
            options.dims[name] = 320;
        }
        const TaskList list = tasksOfModel(path, options);
        QTEST(qint64{flopOf(list)}, "flop");
        auto nodes = static_cast<int>(list.skipped.size());
        for (const Task& task : list.tasks) {
            nodes += static_cast<int>(task.count);
            QCOMPARE(taskIdOf(parseOperator(task.spec)), task.id);
        }
        QTEST(nodes, "nodes");
    }

    void otherFilesAreNamedForWhatTheyAre_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("nature");
        QTest::newRow("empty") << QByteArray() << "is empty";
        QTest::newRow("LFS") << QByteArray("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n")
                             << "Git LFS pointer";
        QTest::newRow("page") << QByteArray("\n\n<!DOCTYPE html>\n<html lang=\"en\"></html>") << "HTML";
        QTest::newRow("page with a mark") << QByteArray("\xef\xbb\xbf<html></html>") << "HTML";
        QTest::newRow("checkpoint") << QByteArray("PK\3\4archive/data.pkl") << "PyTorch checkpoint";
        QTest::newRow("gzip") << QByteArray("\x1f\x8b\x08 model") << "compressed archive";
        QTest::newRow("safetensors") << QByteArray("\x40\0\0\0\0\0\0\0{\"w\":{}}", 16) << "safetensors";
        QTest::newRow("text") << QByteArray("404: Not Found") << "text file";
        QTest::newRow("zeros") << QByteArray(4096, '\0') << "is not an ONNX model";
        QTest::newRow("a graph of 2 GB in 8 bytes") << QByteArray("\x08\x08\x3a\xff\xff\xff\xff\x07") << "cut short";
    }

    void otherFilesAreNamedForWhatTheyAre() {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, nature);
        const TextModel model(twoLayers);
        writeBytes(model.path(), bytes.toStdString());
        const QString refusal = refusalOf([&] { tasksOfModel(model.path()); });
        VERIFY_CONTAINS(refusal, nature);
        VERIFY_CONTAINS(refusal, "modèle 模型.onnx");
        QVERIFY(refusal.startsWith("bad_model"));
    }

    void missingFilesAndFoldersAreRefused() {
        const TextModel model(twoLayers);
        VERIFY_CONTAINS(refusalOf([&] { tasksOfModel(model.path().parent_path() / "no.onnx"); }), "does not exist");
        VERIFY_CONTAINS(refusalOf([&] { inputsOfModel(model.path().parent_path()); }), "is a folder");
    }

    void everyTruncationIsRefused() {
        const TextModel model(twoLayers);
        const std::string whole = bytesOf(model.path());
        for (std::size_t length = 0; length < whole.size(); ++length) {
            writeBytes(model.path(), whole.substr(0, length));
            VERIFY_CONTAINS(refusalOf([&] { tasksOfModel(model.path()); }), "bad_model");
        }
    }

    void aChangedByteGivesTasksOrARefusal() {
        const TextModel model(R"((float[N,2,6,6] x, float[2,2,3,3] W, float[2] V, float[3,8] U) => (float[] y)
            <int64[8] pads = {0,0,1,1,0,0,1,1}, int64[1] zero = {0}, int64[1] one = {1}, int64[1] rest = {-1}> {
            p = Pad(x, pads)  c = Conv<strides = [1,1], group = 1>(p, W)  n = BatchNormalization(c, V, V, V, V)
            m = MaxPool<kernel_shape = [3,3], strides = [3,3]>(n)  s = Shape(m)  b = Slice(s, zero, one)
            t = Concat<axis = 0>(b, rest)  f = Reshape(m, t)  y = Gemm<transB = 1>(f, U) })");
        const std::string whole = bytesOf(model.path());
        int refusals = 0;
        int attempts = 0;
        for (std::size_t position = 0; position < whole.size(); ++position) {
            for (const int flip : {0x01, 0x02, 0x40, 0x80}) {
                std::string damaged = whole;
                damaged[position] = static_cast<char>(damaged[position] ^ flip);
                writeBytes(model.path(), damaged);
                const QString refusal = refusalOf([&] {
                    const graph::Model loaded = graph::loadModel(model.path());
                    for (const graph::Layer& layer : loaded.layers) {
                        foldedConstants(loaded.graph, layer);
                    }
                });
                QVERIFY2(refusal.isEmpty() || (refusal.endsWith('.') && !refusal.contains('\n')), qPrintable(refusal));
                QVERIFY2(!refusal.contains(QChar::ReplacementCharacter), qPrintable(refusal));
                refusals += refusal.isEmpty() ? 0 : 1;
                ++attempts;
            }
        }
        QVERIFY(refusals > 0 && refusals < attempts);
    }

    void impossibleGraphsAreRefused_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("problem");
        QTest::newRow("cycle") << "{ a = Relu(y)  y = Relu(a) }" << "cycle";
        QTest::newRow("undefined") << "{ y = Add(x, ghost) }" << "'ghost', which nothing defines";
        QTest::newRow("defined twice") << "{ y = Relu(x)  y = Relu(x) }" << "defines 'y' twice";
        QTest::newRow("no weights") << "{ y = Conv(x) }" << "node 'y' (Conv) lacks its input 2";
        QTest::newRow("too few values") << "<float[3] w = {1.0}> { y = Add(x, w) }" << "shape 3 but 4 bytes";
        QTest::newRow("huge tensor") << "<float[4000000000,4000000000] w = {1.0}> { y = Add(x, w) }"
                                     << "impossible shape";
        QTest::newRow("huge constant") << "<int64[2] s = {4000000000,4000000000}> { y = ConstantOfShape(s) }"
                                       << "node 'y' (ConstantOfShape) would give the impossible shape";
        QTest::newRow("no stride") << "{ y = MaxPool<kernel_shape = [1], strides = [0]>(x) }" << "impossible strides 0";
    }

    void impossibleGraphsAreRefused() {
        QFETCH(QString, body);
        QFETCH(QString, problem);
        const TextModel model("(float[1,2,3] x) => (float[] y) " + body.toStdString());
        VERIFY_CONTAINS(refusalOf([&] { tasksOfModel(model.path()); }), problem);
    }

    void oldOpsetsAreRefused() {
        VERIFY_CONTAINS(refusalOf([] { tasksOfModel(TextModel(twoLayers, 6).path()); }), "uses opset 6; convert it");
    }

    void futureOpsetsGetANotice() {
        const TaskList list = tasksOfModel(TextModel(twoLayers, 99).path());
        QCOMPARE(tasksText(list), twoTasks);
        VERIFY_CONTAINS(noticesOf(list), "uses opset 99");
    }

    void unsortedNodesAreAccepted() {
        const TextModel model("(float[1,3] x, float[3,4] W) => (float[] y) { y = Relu(a)  a = MatMul(x, W) }");
        QCOMPARE(tasksText(tasksOfModel(model.path())), "dense:m=1,n=4,k=3,act=relu");
    }

    void listingComputesNoWeights() {
        // Computing these would take 4 GiB for the layer and 4 TB for the other constant.
        const TextModel model(R"((float[1,32768] x) => (float[] y, float[] z)
            <int64[2] s = {32768,32768}, int64[2] t = {1000000,1000000}> {
            w = ConstantOfShape(s)  y = MatMul(x, w)  z = ConstantOfShape(t) })");
        QCOMPARE(tasksText(tasksOfModel(model.path())), "dense:m=1,n=32768,k=32768");
    }

    void aShapeThatNeedsAHugeConstantStaysUnknown() {
        const TextModel model(R"((float[1,4] x, float[4,4] W) => (float[] y)
            <int64[1] s = {100000000000}, int64[2] i = {0,1}> {
            c = ConstantOfShape<value = int64[1] {2}>(s)  t = Gather(c, i)  r = Reshape(x, t)  y = MatMul(r, W) })");
        VERIFY_CONTAINS(reasonOf(tasksOfModel(model.path()), "y"), "too large to compute");
    }

    void aLongChainOfConstantsIsFolded() {
        std::string text = "(float[6] x, float[3,4] W) => (float[] y) <int64[2] s0 = {2,3}> {";
        constexpr int length = 50'000;
        for (int index = 0; index < length; ++index) {
            text += concat(" s", index + 1, " = Identity(s", index, ")");
        }
        const TextModel model(concat(text, " r = Reshape(x, s", length, ")  y = MatMul(r, W) }"));
        QCOMPARE(tasksText(tasksOfModel(model.path())), "dense:m=2,n=4,k=3");
    }

    void externalWeightsAreReadWhenNeeded() {
        TextModel model(twoLayers);
        const auto inside = constantsOfLayer(model.path(), 0);
        QCOMPARE(inside.at(1), model.tensors().at("B").floats());
        model.storeWeightsIn("weights é.data");
        const TaskList list = tasksOfModel(model.path());
        QCOMPARE(tasksText(list), twoTasks);
        QCOMPARE(noticesOf(list), "");
        QCOMPARE(constantsOfLayer(model.path(), 0), inside);
    }

    void missingWeightsStopOnlyWhatNeedsThem() {
        TextModel model(twoLayers);
        model.storeWeightsIn("weights.data", false);
        const TaskList list = tasksOfModel(model.path());
        QCOMPARE(tasksText(list), twoTasks);
        VERIFY_CONTAINS(noticesOf(list), "weights.data, which is missing");
        const QString refusal = refusalOf([&] { constantsOfLayer(model.path(), 1); });
        VERIFY_CONTAINS(refusal, "Tensor 'U'");
        VERIFY_CONTAINS(refusal, "weights.data, which is missing");
    }

    void truncatedWeightsStopOnlyWhatNeedsThem() {
        TextModel model(twoLayers);
        model.storeWeightsIn("weights.data");
        const fs::path weights = model.path().parent_path() / "weights.data";
        fs::resize_file(weights, fs::file_size(weights) - 1);
        QCOMPARE(tasksText(tasksOfModel(model.path())), twoTasks);
        QCOMPARE(constantsOfLayer(model.path(), 0).size(), 2U);
        const QString refusal = refusalOf([&] { constantsOfLayer(model.path(), 1); });
        VERIFY_CONTAINS(refusal, "Tensor 'U'");
        VERIFY_CONTAINS(refusal, "weights.data, which is cut short");
    }

    void weightsOutsideTheFolderAreRefused() {
        for (const char* location : {"../w.data", "a/../../w.data", "..\\w.data", "/w.data", "C:\\w.data", ""}) {
            TextModel model(twoLayers);
            model.storeWeightsIn(location, false);
            VERIFY_CONTAINS(refusalOf([&] { tasksOfModel(model.path()); }), "outside the model's folder");
        }
    }

    void linkedWeightsMustStayWithTheModel() {
        TextModel stored(twoLayers);
        stored.storeWeightsIn("weights.data");
        TextModel linked(twoLayers);
        linked.storeWeightsIn("weights.data", false);
        std::error_code error;
        fs::create_symlink(stored.path().parent_path() / "weights.data", linked.path().parent_path() / "weights.data",
                           error);
        if (error) {
            QSKIP("Links cannot be made here.");
        }
        VERIFY_CONTAINS(refusalOf([&] { constantsOfLayer(linked.path(), 0); }), "links outside the model's folder");

        // As in a download cache, where the model is a link too.
        fs::remove(linked.path());
        fs::create_symlink(stored.path(), linked.path());
        QCOMPARE(constantsOfLayer(linked.path(), 0), constantsOfLayer(stored.path(), 0));
    }

    void productsWithoutAKernelAreNamed() {
        const TextModel wide("(double[1,3] x, double[3,4] w) => (double[] y) { y = Gemm(x, w) }");
        TaskList list = tasksOfModel(wide.path());
        QVERIFY(list.tasks.empty());
        QCOMPARE(list.skipped,
                 (std::vector<SkippedNode>{{"y", "Gemm", "runs as plain loops: it computes in float64"}}));
        VERIFY_CONTAINS(noticesOf(list), "1 layer is slow");

        const TextModel quantised("(uint8[1,2] x, int8[2,2] w) => (int32[] y) { y = MatMulInteger(x, w) }");
        list = tasksOfModel(quantised.path());
        QVERIFY(list.tasks.empty());
        VERIFY_CONTAINS(noticesOf(list), "an integer kernel needs constant weights");
    }

    void sixteenBitValuesAreDecoded() {
        Tensor half{{ElementType::F16}};
        for (const std::uint64_t bits : {0x3c00, 0xc100, 0x0001, 0x7bff}) {
            half.appendBits(bits);
        }
        QCOMPARE(half.floats(), (std::vector<float>{1, -2.5F, 0x1p-24F, 65504}));
        const Tensor brain{{ElementType::BF16}, "\x20\xc0"};
        QCOMPARE(brain.floats(), std::vector<float>{-2.5F});
    }
};

QTEST_GUILESS_MAIN(ModelFiles)
#include "test_model_files.moc"
