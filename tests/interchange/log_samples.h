#pragma once

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/log_reader.h"

#include <QByteArrayList>
#include <QFile>
#include <QTemporaryDir>
#include <zlib.h>

// Records as the other tuners write them, and ways to read them. Qt's moc misreads raw strings, so it is spared these.
#ifndef Q_MOC_RUN
namespace tw::test {

inline constexpr const char* denseArguments = R"([["TENSOR", [2, 3], "float32"], ["TENSOR", [5, 3], "float32"]])";

inline QByteArray autoTvmLine(int tile, const char* costs = "[0.001, 0.003]", int error = 0,
                              const char* name = "dense_pack.x86", const char* arguments = denseArguments) {
    return QByteArray::fromStdString(concat("{\"input\": [\"llvm \", \"", name, "\", ", arguments,
                                            R"(, {}], "config": {"index": 0, "entity": [["tile_x", "sp", [-1, )", tile,
                                            R"(]], ["unroll", "ot", true]]}, "result": [)", costs, ", ", error,
                                            R"(, 1.5, 1600000000.5], "version": 0.2})", "\n"));
}

inline constexpr const char* autoSchedulerLine =
    R"({"i": [["[\"0123456789abcdef0123456789abcdef\", [8, 8]]", "llvm "], [[], [)"
    R"(["SP", 2, 0, 8, [2, 1], 1], ["RE", 2, [1, 0]], ["CA", 1, 2, 3], ["CR", 1], )"
    R"(["PR", 2, 0, "auto_unroll_max_step$16"]]]], "r": [[1, 2], 0, 0.3, 1607112214], "v": "v0.6"})";

inline constexpr const char* metaScheduleLine =
    R"([0,[[[["GetSBlock",[],["T_matmul_NT","main"],["b0"]],["GetSBlock",[],["root","main"],["b1"]],)"
    R"(["SamplePerfectTile",["l2"],[2,64],["v5","v6"]],["SampleCategorical",[],[[0,16,64],[0.5,0.25,0.25]],["v7"]],)"
    R"(["Annotate",["b1","v7"],["meta_schedule.unroll_explicit"],[]]],[[2,[4,2]],[3,2]]],[0.5],)"
    R"({"kind":"llvm","num-cores":2},[["TENSOR","float32",[8,4]],["TENSOR","float32",[6,4]],["TENSOR","float32",[8,6]]]]])"
    "\n";

inline QByteArray cacheHeader() {
    return R"({"device_name": "Gerät", "kernel_name": "Add NaN", "problem_size": 100,)"
           "\n"
           R"("tune_params_keys": ["y", "x"], "tune_params": {"x": [1, 2, 3], "y": ["a"]}, "cache": {)";
}

inline QByteArray cacheEntry(int x, const char* result = R"("time": 2.0, "times": [1.0, 3.0])") {
    return QByteArray::fromStdString(concat("\n\"a,", x, "\": {\"x\": ", x, R"(, "y": "a", )", result,
                                            R"(, "timestamp": "2020-09-13 14:26:40.500000+02:00"},)"));
}

inline QByteArray closed(const QByteArray& cache) {
    return cache.chopped(1) + "}\n}";
}

inline QByteArray t4Result(
    int x,
    const char* rest =
        R"("invalidity": "correct", "correctness": 1, "measurements": [{"name": "time", "value": 2.5, "unit": ""}])") {
    return QByteArray::fromStdString(concat("\n", R"({"timestamp": "2020-09-13T12:26:40.5Z", "configuration": {"x": )",
                                            x, R"(}, "times": {"runtimes": [2, 4]}, )", rest, "}"));
}

inline QByteArray t4Of(const QByteArrayList& results) {
    return R"({"results": [)" + results.join(',') + R"(], "metadata": {"timeunit": "seconds"}})";
}

inline QByteArray gzipped(QByteArray bytes) {
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    QByteArray packed(bytes.size() + 100, 0);
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return packed.chopped(stream.avail_out);
}

inline TuningLog logOf(const QByteArray& bytes) {
    const QTemporaryDir folder;
    QFile file(folder.filePath("журнал.txt"));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size()) {
        qFatal("Cannot write a temporary file");
    }
    file.close();
    return readTuningLog(pathFromText(file.fileName().toStdString()));
}

/// What a reader hears of a file that grows by so many bytes at a time.
inline std::string heardWhileGrowing(const QByteArray& bytes, qsizetype step) {
    const QTemporaryDir folder;
    QFile file(folder.filePath("growing"));
    if (!file.open(QIODevice::WriteOnly | QIODevice::Unbuffered)) {
        qFatal("Cannot write a temporary file");
    }
    std::string heard;
    LogProblems problems;
    LogReader reader(pathFromText(file.fileName().toStdString()), problems,
                     [&](const LogTask& /*task*/, LogRecord& record, std::string_view /*text*/) {
                         heard += concat(record.line, textOf(record.trial.config), " ");
                     });
    for (qsizetype written = 0; written < bytes.size(); written += step) {
        file.write(bytes.mid(written, step));
        while (reader.readSome()) {
        }
    }
    reader.readAll();
    for (const DamagedLine& damage : problems.damaged) {
        heard += concat("!", damage.line, " ");
    }
    return heard;
}

/// The lines of the records, then those of the damage: "1 3 | 2".
inline QString linesOf(const TuningLog& log) {
    std::string lines;
    for (const LogRecord& record : log.records) {
        lines += concat(record.line, " ");
    }
    lines += "|";
    for (const DamagedLine& damage : log.damaged) {
        lines += concat(" ", damage.line);
    }
    return QString::fromStdString(lines);
}

inline QString contentsOf(const TuningLog& log) {
    std::string contents;
    for (const auto& [line, trial] : log.records) {
        contents += concat(trial.task, textOf(trial.config), trial.seconds.value_or(-1), "\n");
    }
    return QString::fromStdString(contents) + linesOf(log);
}

template <typename Action>
QString errorCodeOf(const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        return QString::fromStdString(error.code());
    }
    return "no error";
}

} // namespace tw::test
#endif
