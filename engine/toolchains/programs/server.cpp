#include "engine/toolchains/programs/server.h"

#include "engine/base/text.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace tw {
namespace {

constexpr std::string_view answerMark = "tunewright: {";

} // namespace

double scoreInAnswer(std::string_view answer) {
    const QJsonObject fields = QJsonDocument::fromJson(QByteArrayView(answer).toByteArray()).object();
    const std::optional<Status> status = statusNamed(fields["status"].toString("ok").toStdString());
    if (status && status != Status::Ok) {
        const std::string message = validText(fields["message"].toString().left(1000).simplified().toStdString());
        throw ProgramFailure{
            Outcome{*status, status == Status::WrongResult ? Phase::Check : Phase::Time,
                    message.empty() ? concat("The program answered ", nameOf(*status), ".") : message}};
    }
    if (!status || !fields["score"].isDouble()) {
        throw ProgramFailure{Outcome{
            Status::Crash, Phase::Time,
            concat("The answer ", validText(trimmed(answer).substr(0, 200)),
                   R"( has no finite score; answer with such as {"score": 1.5} or {"status": "wrong_result"}.)")}};
    }
    return fields["score"].toDouble();
}

bool ProgramServer::start(const ProgramCommands& program) {
    // What it prints between measurements belongs to no trial.
    if (started_ && command_ == program.run && environment_ == program.environment &&
        !started_->process().read(0).ended) {
        return false;
    }
    started_.reset();
    started_.emplace(program.run, program, runRole);
    command_ = program.run;
    environment_ = program.environment;
    lines_ = {};
    return true;
}

std::optional<double> ProgramServer::ask(const std::string& question, double limitSeconds, Transcript& transcript) {
    std::optional<std::string> answer;
    const auto take = [&](std::string_view line) {
        // Something else may have left its line open.
        const std::size_t mark = answer ? std::string_view::npos : line.find(answerMark);
        transcript.add(line.substr(0, mark));
        if (mark != std::string_view::npos) {
            answer = line.substr(mark + answerMark.size() - 1);
        }
    };
    started_->process().write(question + '\n');
    for (Deadline deadline(limitSeconds); !deadline.expired();) {
        const ChildProcess::Output output = started_->process().read(Deadline::pollSeconds);
        lines_.add(output.standardOutput, take);
        transcript.add(output.standardError);
        if (output.exited) {
            lines_.finish(take);
        }
        if (answer) {
            try {
                return scoreInAnswer(*answer);
            } catch (const ProgramFailure& failure) {
                // Any other failure may have spoilt it for the next config, as a GPU's fault does.
                if (failure.outcome.status != Status::WrongResult && failure.outcome.status != Status::InvalidConfig &&
                    failure.outcome.status != Status::BuildError) {
                    stop();
                }
                throw;
            }
        }
        if (output.exited) {
            const ProgramFailure death = started_->death(" before it answered");
            stop();
            throw ProgramFailure(death);
        }
    }
    lines_.finish([&](std::string_view line) { transcript.add(line); });
    stop();
    return std::nullopt;
}

} // namespace tw
