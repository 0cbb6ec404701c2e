<?php
/**
 * Makes and removes the role, the account, the token and the LTI tool. What is there already is kept.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens;

use context_system;
use mod_lti\local\ltiopenid\registration_helper;
use moodle_exception;

defined('MOODLE_INTERNAL') || die();

require_once($CFG->dirroot . '/mod/lti/locallib.php');
require_once($CFG->dirroot . '/user/lib.php');
require_once($CFG->dirroot . '/webservice/lib.php');

class connection {
    /** @var string Also the short name of the service, the role and the account. */
    private const NAME = 'local_courselens';

    /** What each capability of the role is for, by its name. Those of modules that are not installed are left out. */
    public static function capabilities(): array {
        return array_filter(require(__DIR__ . '/../db/role.php'), 'get_capability_info', ARRAY_FILTER_USE_KEY);
    }

    /** The row whose id is kept under this name, unless it has been deleted. */
    public static function find(string $name): ?\stdClass {
        global $DB;
        $table = ['role' => 'role', 'account' => 'user', 'tool' => 'lti_types'][$name];
        $row = $DB->get_record($table, ['id' => (int) get_config(self::NAME, $name)]);
        return $row && empty($row->deleted) ? $row : null;
    }

    /** The tool and the account to go on with. CourseLens gets an account made by hand only by proving that it has its token. */
    public static function existing(invitation $invitation, array $offer): array {
        global $DB;
        $tools = array_filter($DB->get_records_list('lti_types', 'clientid', $offer['clients'], 'id DESC'),
            fn($tool) => str_starts_with($tool->baseurl, "$invitation->address/"));
        $account = self::find('account');
        $sql = 'SELECT t.* FROM {external_tokens} t JOIN {external_services} s ON s.id = t.externalserviceid WHERE s.component IS NULL';
        foreach ($account ? [] : $DB->get_records_sql($sql) as $token) {
            $valid = (!$token->validuntil || $token->validuntil > time()) && !is_siteadmin($token->userid);
            if ($valid && in_array(hash('sha256', $token->token), $offer['tokens'], true)) {
                $account = \core_user::get_user($token->userid);
            }
        }
        return [self::find('tool') ?? (reset($tools) ?: null), $account];
    }

    public static function connect(invitation $invitation, array $offer): void {
        global $DB, $SESSION;
        [$tool, $account] = self::existing($invitation, $offer);
        set_config('enablewebservices', 1);
        \core\plugininfo\webservice::enable_plugin('rest', 1);
        $userid = self::prepare_account($account);
        $tool = self::prepare_tool($tool, $offer['registration']);

        $manager = new \webservice();
        $service = $manager->get_external_service_by_shortname(self::NAME, MUST_EXIST);
        $DB->set_field('external_services', 'enabled', 1, ['id' => $service->id]);
        if (!$manager->get_ws_authorised_user($service->id, $userid)) {
            $manager->add_ws_authorised_user((object) ['externalserviceid' => $service->id, 'userid' => $userid]);
        }
        $earlier = $DB->get_fieldset('external_tokens', 'id', ['externalserviceid' => $service->id]);
        $token = \core_external\util::generate_token(EXTERNAL_TOKEN_PERMANENT, $service, $userid, context_system::instance());
        // Or the list of tokens would show it once.
        unset($SESSION->webservicenewlycreatedtoken);
        try {
            $invitation->send('connect', ['token' => $token, 'client_id' => $tool->clientid, 'deployment_id' => "$tool->id"]);
        } catch (moodle_exception $error) {
            // Without an answer, CourseLens may be using either token. The next connection deletes both.
            if ($error->errorcode === 'refused') {
                $DB->delete_records('external_tokens', ['token' => $token]);
            }
            throw $error;
        }
        $DB->delete_records_list('external_tokens', 'id', $earlier);
        lti_set_state_for_type($tool->id, LTI_TOOL_STATE_CONFIGURED);
        set_config('address', $invitation->address, self::NAME);
    }

    /** Gives the role each capability once, so that one which an administrator has taken away stays away. */
    public static function grant(): void {
        if ($role = self::find('role')) {
            $granted = explode(',', get_config(self::NAME, 'granted') ?: '');
            foreach (array_diff(array_keys(self::capabilities()), $granted) as $capability) {
                assign_capability($capability, CAP_ALLOW, $role->id, context_system::instance());
            }
            set_config('granted', implode(',', array_keys(self::capabilities())), self::NAME);
        }
    }

    /** Grades, overrides and gradebook columns belong to the courses, and stay. */
    public static function remove(): void {
        if (($tool = self::find('tool')) && $tool->id == get_config(self::NAME, 'madetool')) {
            lti_delete_type($tool->id);
        }
        if (($account = self::find('account')) && $account->id == get_config(self::NAME, 'madeaccount')) {
            delete_user($account);
        }
        if ($role = self::find('role')) {
            delete_role($role->id);
        }
    }

    private static function prepare_account(?\stdClass $account): int {
        global $CFG, $DB;
        if (!$roleid = self::find('role')?->id) {
            $roleid = create_role(get_string('rolename', self::NAME), self::NAME, get_string('roledescription', self::NAME));
            set_role_contextlevels($roleid, [CONTEXT_SYSTEM, CONTEXT_COURSECAT]);
            set_config('role', $roleid, self::NAME);
            unset_config('granted', self::NAME);
        }
        self::grant();
        // This kind of account has no password and can't sign in.
        $userid = $account->id ?? user_create_user((object) ['username' => self::NAME, 'auth' => 'webservice', 'confirmed' => 1,
            'mnethostid' => $CFG->mnet_localhost_id, 'firstname' => 'CourseLens', 'lastname' => get_string('lastname', self::NAME),
            'email' => 'courselens@example.invalid', 'emailstop' => 1, 'password' => AUTH_PASSWORD_NOT_CACHED], false);
        set_config('account', $userid, self::NAME);
        if (!$account) {
            set_config('madeaccount', $userid, self::NAME);
        }
        // An account that is confined to some categories stays so.
        $places = array_filter($DB->get_fieldset('role_assignments', 'contextid', ['userid' => $userid]),
            fn($id) => has_capability('mod/workshop:viewallassessments', \context::instance_by_id($id), $userid));
        foreach ($places ?: [context_system::instance()->id] as $contextid) {
            role_assign($roleid, $userid, $contextid);
        }
        return $userid;
    }

    private static function prepare_tool(?\stdClass $tool, array $registration): \stdClass {
        global $DB;
        $helper = registration_helper::get();
        $config = $helper->registration_to_config($registration, $tool->clientid ?? $helper->new_clientid());
        $config->lti_coursevisible = $tool->coursevisible ?? LTI_COURSEVISIBLE_ACTIVITYCHOOSER;
        if (!$tool) {
            set_config('madetool', $id = lti_add_type(new \stdClass(), $config), self::NAME);
        } else if ($tool->baseurl !== $config->lti_toolurl) {
            $config->lti_coursecategories = implode(',', $DB->get_fieldset('lti_types_categories', 'categoryid', ['typeid' => $tool->id]));
            lti_update_type($tool, $config);
        }
        set_config('tool', $id ?? $tool->id, self::NAME);
        return self::find('tool');
    }
}
