<?php
/**
 * Questions as Moodle's XML export writes them.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\external;

use core_external\{external_api, external_function_parameters, external_multiple_structure, external_single_structure, external_value};

class export_questions extends external_api {
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT),
            'questionids' => new external_multiple_structure(new external_value(PARAM_INT)),
        ]);
    }

    public static function execute(int $courseid, array $questionids): array {
        global $CFG;
        require_once($CFG->libdir . '/questionlib.php');
        require_once($CFG->dirroot . '/question/format/xml/format.php');
        self::validate_parameters(self::execute_parameters(), compact('courseid', 'questionids'));
        self::validate_context($context = \context_course::instance($courseid));
        require_capability('local/courselens:readquestions', $context);
        $exported = [];
        $format = new \qformat_xml();
        // Moodle 4.5 needs the course to write a question that has tags.
        $format->setCourse(get_course($courseid));
        foreach (question_preload_questions($questionids, 'qbe.idnumber') as $question) {
            // A quiz can use a bank outside its course, which the account may not be allowed to read.
            $allowed = has_capability('local/courselens:readquestions', \context::instance_by_id($question->contextid));
            if ($allowed && \question_bank::is_qtype_installed($question->qtype)) {
                // A quiz goes on asking a question that has been hidden in the bank.
                [$question->export_process, $question->status] = [true, 'ready'];
                \question_bank::get_qtype($question->qtype)->get_question_options($question);
                $exported[] = ['id' => $question->id, 'xml' => (string) $format->writequestion($question)];
            }
        }
        return $exported;
    }

    public static function execute_returns(): external_multiple_structure {
        return new external_multiple_structure(new external_single_structure([
            'id' => new external_value(PARAM_INT),
            'xml' => new external_value(PARAM_RAW),
        ]));
    }
}
