#pragma once

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/layer.h"

#include <QString>
#include <QTemporaryDir>

namespace tw::test {

/// A model file in a temporary folder, made from a graph in ONNX's text format without its name:
///     (float[N,3] x, float[3,4] W) => (float[] y) { y = MatMul(x, W) }
/// An input whose name starts with a capital letter becomes a weight with seeded values; with V they are positive.
class TextModel {
public:
    explicit TextModel(const std::string& graph, int opset = 18);

    /// Moves the weights to a file of that name beside the model, which is written only if `write` is set.
    void storeWeightsIn(const std::string& location, bool write = true);

    const std::filesystem::path& path() const { return path_; }

    /// The seeded values of the weights and of the other float inputs of fixed shape.
    const std::map<std::string, Tensor>& tensors() const { return tensors_; }

private:
    QTemporaryDir folder_;
    std::filesystem::path path_;
    std::map<std::string, Tensor> tensors_;
};

std::string bytesOf(const std::filesystem::path& path);
void writeBytes(const std::filesystem::path& path, const std::string& bytes);

/// Such as "2 x dense:m=1,n=4,k=3; matmul:m=2,n=2,k=2".
QString tasksText(const TaskList& list);

QString reasonOf(const TaskList& list, const std::string& node);

/// The "code: message" of the InputError that the action throws; empty if it throws none.
template <typename Action>
QString refusalOf(const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        return QString::fromStdString(concat(error.code(), ": ", error.what()));
    }
    return {};
}

} // namespace tw::test

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const QString& whole = (text);                                                                                 \
        QVERIFY2(whole.contains(part), qPrintable("got: " + whole));                                                   \
    } while (false)
