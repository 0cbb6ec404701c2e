<?php
/**
 * The plugin stores nothing about people. The External tool module declares what a launch sends.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\privacy;

class provider implements \core_privacy\local\metadata\null_provider {
    public static function get_reason(): string {
        return 'privacy:metadata';
    }
}
