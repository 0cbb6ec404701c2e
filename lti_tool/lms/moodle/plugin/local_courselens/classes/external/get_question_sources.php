<?php
/**
 * A course's question categories with their ready questions, and the questions that each quiz uses or can draw.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\external;

use core_external\{external_api, external_function_parameters, external_multiple_structure, external_single_structure, external_value};

class get_question_sources extends external_api {
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters(['courseid' => new external_value(PARAM_INT)]);
    }

    public static function execute(int $courseid): array {
        global $CFG, $DB;
        require_once($CFG->libdir . '/questionlib.php');
        self::validate_parameters(self::execute_parameters(), compact('courseid'));
        self::validate_context($context = \context_course::instance($courseid));
        require_capability('local/courselens:readquestions', $context);
        $cms = array_filter(get_fast_modinfo($courseid)->get_cms(), fn($cm) => !$cm->deletioninprogress);
        $allowed = array_filter($cms, fn($cm) => has_capability('local/courselens:readquestions', $cm->context));
        $places = [$context->id, ...array_map(fn($cm) => $cm->context->id, $allowed)];

        $categories = $quizzes = [];
        foreach ($DB->get_records_list('question_categories', 'contextid', $places, 'sortorder, id') as $each) {
            $ready = \question_bank::get_finder()->get_questions_from_categories([$each->id], '');
            $place = \context::instance_by_id($each->contextid);
            $categories[] = ['id' => $each->id, 'parent' => $each->parent, 'name' => $each->name, 'questionids' => array_values($ready),
                'place' => $place->get_context_name(false, false, false), 'url' => $place->get_url()->out(false)];
        }
        $loader = new \core_question\local\bank\random_question_loader(new \qubaid_list([]));
        foreach (array_filter($cms, fn($cm) => $cm->modname === 'quiz') as $cm) {
            $ids = [];
            foreach (\mod_quiz\question\bank\qbank_helper::get_question_structure($cm->instance, $cm->context) as $slot) {
                if ($slot->qtype === 'random') {
                    array_push($ids, ...array_keys($loader->get_filtered_questions($slot->filtercondition['filter'], 0, 0, ['id'])));
                } else if (is_numeric($slot->questionid)) {
                    // A quiz can keep to an old version, of which the bank's latest is a rewording.
                    $versions = \question_bank::get_all_versions_of_question($slot->questionid);
                    array_push($ids, $slot->questionid, reset($versions)->questionid);
                }
            }
            $quizzes[] = ['id' => $cm->instance, 'questionids' => array_values(array_unique($ids))];
        }
        return compact('categories', 'quizzes');
    }

    public static function execute_returns(): external_single_structure {
        $int = new external_value(PARAM_INT);
        $text = new external_value(PARAM_RAW);
        $list = fn($fields) => new external_multiple_structure(new external_single_structure(
            ['id' => $int, 'questionids' => new external_multiple_structure($int)] + $fields));
        return new external_single_structure([
            'categories' => $list(['parent' => $int, 'name' => $text, 'place' => $text, 'url' => $text]),
            'quizzes' => $list([]),
        ]);
    }
}
