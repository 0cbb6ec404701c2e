<?php
/**
 * A one-time link from CourseLens. Its code and the token travel only in the body of a POST, over verified TLS.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens;

use moodle_exception;

class invitation {
    /** @var string Plain http is allowed only on this machine. */
    private const LINK = '~^((?:https://[\w.-]+|http://(?:localhost|127\.0\.0\.1))(?::\d+)?(?:/[\w.-]+)*)/lti/register/([\w-]+)$~D';
    /** @var string CourseLens's address. */
    public readonly string $address;
    /** @var string The link's secret part. */
    private readonly string $code;

    public function __construct(#[\SensitiveParameter] string $link) {
        if (!preg_match(self::LINK, $link, $parts)) {
            throw new moodle_exception('badlink', 'local_courselens');
        }
        [, $this->address, $this->code] = $parts;
    }

    /** Throws 'refused' if CourseLens has changed nothing, and 'unreachable' if that is not known. */
    public function send(string $step, #[\SensitiveParameter] array $fields = []): array {
        global $CFG;
        require_once($CFG->libdir . '/filelib.php');
        $curl = new \curl();
        $curl->setHeader(['Content-Type: application/json', 'Accept-Language: ' . strtr(current_language(), '_', '-')]);
        $body = json_encode(['code' => $this->code, 'site' => $CFG->wwwroot] + $fields);
        $options = ['CURLOPT_SSL_VERIFYPEER' => true, 'CURLOPT_FOLLOWLOCATION' => false, 'CURLOPT_TIMEOUT' => 60];
        $reply = json_decode($curl->post("$this->address/lti/plugin/$step", $body, $options), true);
        if (is_string($reply['refusal'] ?? null)) {
            throw new moodle_exception('refused', 'local_courselens', '', s($reply['refusal']));
        }
        if (!is_array($reply) || ($curl->get_info()['http_code'] ?? 0) != 200) {
            $cause = $curl->error ?: 'HTTP ' . ($curl->get_info()['http_code'] ?? 0);
            throw new moodle_exception('unreachable', 'local_courselens', '', s("$this->address ($cause)"));
        }
        return $reply;
    }
}
