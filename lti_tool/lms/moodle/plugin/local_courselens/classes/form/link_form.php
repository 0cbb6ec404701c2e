<?php
/**
 * Asks for the one-time link.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\form;

class link_form extends \moodleform {
    protected function definition() {
        $this->_form->addElement('text', 'link', get_string('link', 'local_courselens'), ['size' => 80, 'autocomplete' => 'off']);
        $this->_form->setType('link', PARAM_RAW_TRIMMED);
        $this->_form->addElement('static', 'hint', '', get_string('linkhint', 'local_courselens'));
        $this->add_action_buttons(false, get_string('continue'));
    }
}
