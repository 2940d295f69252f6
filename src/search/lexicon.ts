/**
 * Everyday and software words, and the words that APIs use for the same thing. It belongs to no API.
 *
 *   a b c       each means the others
 *   a b > c d   a question that says a or b may be about c or d
 *   a = b c     a is short for b c
 *
 * A hyphen joins the words of a phrase. This stays one string because searching it is faster than parsing it.
 */
export const LEXICON = `
 pr = pull request
 mr = merge request
 dm = direct message
 lb = load balancer
 vm = virtual machine
 2fa mfa = two factor authentication
 waf = web application firewall
 acl = access control list
 kv = key value
 configuration setting preference
 auth authentication authorization
 information detail metadata
 statistic metric analytics insight
 doc document
 pic picture photo image
 directory folder
 spec specification
 ref reference
 id identifier
 sync synchronize resync
 webhook hook callback
 ssl tls
 favorite star bookmark like
 search find query lookup
 look-up look-for locate keyword > search find query
 copy clone duplicate
 start begin launch initiate
 stop halt end terminate
 cancel abort
 call-off abandon give-up scrap withdraw retract > cancel close void revoke
 stop end > cancel disable pause close delete block
 enable activate
 turn-on switch-on reactivate > enable activate
 disable deactivate
 turn-off switch-off retire > disable deactivate stop
 shut-down power-off power-down shutdown > shutdown stop poweroff power
 power-on boot spin-up > start boot launch power
 restart reboot
 pause suspend freeze hold
 resume unpause continue
 restore recover undelete
 bring-back get-back undo accident accidentally reinstate > restore recover unarchive untrash revert reverse
 revert rollback
 roll-back go-back undo earlier > rollback revert restore previous
 retry rerun redeliver resend
 again > retry rerun resend
 run execute trigger invoke dispatch
 kick-off fire manually > trigger run start dispatch
 verify validate check test confirm
 valid work real correct legit > verify validate test check
 approve accept
 sign-off okay admit > approve accept review
 reject deny decline refuse
 turn-down > reject decline deny
 block ban blacklist blocklist denylist
 prevent forbid spammer abusive attacker > block ban restrict protection deny suspend
 allow whitelist allowlist permit
 let > allow permission access grant
 restrict limit
 protect secure > protection security lock restriction
 mute silence snooze
 hide conceal
 attach link connect associate bind assign
 detach unlink disconnect disassociate unbind unassign
 kick expel evict take-out take-off > remove kick member
 leave exit quit
 join enroll register subscribe
 sign-up signup > register subscribe create enroll registrant subscription
 onboard hire > invite user member employee
 invite invitation
 login signin logon
 log-in sign-in logged-in signed-in > login session authenticate
 log-out sign-out signout > logout session revoke
 revoke invalidate expire
 rotate regenerate roll reset renew refresh
 purge flush clear invalidate empty wipe
 clean clean-up tidy dangling stale > prune purge cleanup unused delete
 permanently forever for-good > permanent purge
 upload import
 download export
 grab dump save > download export
 send post submit deliver
 tell say announce notify > send message post notification
 ask > request
 publish release
 go-live ship roll-out > deploy publish release
 move transfer migrate
 hand-over handover > transfer owner
 rename > name update
 resize scale
 bigger larger smaller grow shrink enlarge expand > resize scale size upgrade
 newer > upgrade version
 reorder sort rearrange > order position move priority
 merge combine
 compare diff difference comparison
 between > compare diff
 buy purchase order
 generate issue mint
 provision allocate reserve
 schedule book
 later postpone reschedule delay > schedule time
 finish complete done
 finished ready progress pending going > status state
 close resolve
 close reopen fixed > state status
 follow watch subscribe
 unfollow unwatch unsubscribe
 opt-out > unsubscribe suppression
 share > permission collaborator access acl invite link
 calculate compute estimate preview
 simulate > test
 recommend suggest recommendation suggestion
 similar related
 translate > language translation
 encrypt > tls ssl key encryption
 forward redirect
 point > record route alias dns
 count total number
 how-many > count total list statistic
 how-much > usage balance amount price
 how-long > duration time
 who > user member
 who-am-i whoami myself > me current authenticated profile user
 my mine own > me authenticated current
 when > time date schedule
 where > location region
 why > log error reason
 left remaining > limit quota balance usage
 latest recent newest last
 popular best trending > top popular
 upcoming next future
 past previous old > history
 happened happen did changed > event activity history log audit
 history log audit activity event timeline
 revision version history
 fail failure crash broken wrong problem debug > error log status issue
 status state health
 alive healthy reachable responding > ping health status
 down outage downtime > uptime health incident monitor check
 usage consumption utilization
 used spent spend spending consume eating > usage billing cost
 traffic visitor visit hit > analytics request bandwidth view statistic
 performance slow fast latency speed > metric performance speed quality analytics
 report summary overview
 quota limit allowance
 throttle > rate limit
 alert alarm notification
 warn notified ping page remind > alert notification reminder subscription
 user member account
 person people someone somebody everyone anyone > user member
 colleague coworker teammate staff employee worker > user member collaborator employee team
 collaborator contributor member
 participant attendee guest registrant
 attend joined > participant attendee
 customer client buyer shopper
 subscriber recipient contact
 vendor supplier seller merchant
 company business organization enterprise tenant workspace
 team group
 owner ownership
 username handle nickname login
 avatar picture photo logo icon thumbnail
 profile account
 permission access privilege right grant scope role
 token key credential
 secret password credential
 policy rule
 label tag
 category type kind
 comment note reply
 answer respond > reply comment response
 reaction emoji
 thumbs-up upvote react > reaction like vote
 rating review feedback
 message post
 email mail
 email text sms > message
 inbox mailbox
 channel conversation room chat
 thread conversation discussion topic
 feed timeline stream
 article post page story
 spam junk
 undeliverable delivered > bounce delivery
 newsletter mailing blast > campaign email list
 online offline away > presence status
 vacation out-of-office holiday > vacation absence leave status
 phone call dial ring
 hang-up > call end terminate
 meeting event appointment booking reservation
 agenda > calendar event schedule
 available availability free
 slot busy > availability
 recurring repeating periodic
 monthly yearly weekly > recurring subscription
 daily nightly hourly > schedule cron
 deadline due
 hour minute > time duration
 clock-in clock-out timesheet > shift time
 issue ticket bug case incident
 task todo job
 help > support ticket
 project board
 column lane > section list stage
 sprint iteration milestone
 blocking blocker depend > dependency
 poll survey questionnaire form
 lead prospect
 deal opportunity
 file document attachment asset
 binary > asset file artifact
 content body text
 contain inside > item content children
 zip tarball archive
 bin recycle deleted > trash
 template blueprint preset
 field attribute property
 item entry record object
 row > record item
 url link permalink
 song track music
 video movie film clip
 subtitle caption transcript
 louder quieter > volume
 skip jump > next skip seek
 listen > play
 payment charge transaction
 pay > payment invoice charge
 invoice bill receipt statement
 owe > balance invoice billing due
 money fund cash > balance payment amount
 refund reimburse
 money-back pay-back > refund
 chargeback dispute
 withdraw cash-out > payout transfer withdrawal
 top-up > credit balance fund topup
 price cost pricing rate fee
 plan tier subscription
 plan > size type price
 discount coupon promo promotion voucher
 product item sku goods merchandise
 stock inventory
 cart basket checkout
 store shop
 store branch office site > location
 shipment shipping delivery parcel fulfillment
 tax vat
 salary wage pay payroll compensation
 quote estimate
 card > payment
 contract agreement envelope
 server instance machine host node
 virtual-machine vps box > instance server compute
 disk volume storage drive
 space > storage disk usage size
 bucket > storage
 backup snapshot
 back-up > backup snapshot
 memory ram
 cpu processor
 region location datacenter zone
 country geography > geo country region location
 domain zone hostname
 website site
 website site > domain zone
 subdomain cname mx txt www > dns record domain
 dns > domain record zone
 https > ssl tls certificate
 ip address
 port > firewall rule
 firewall > security rule
 ddos attack bot scraper > security firewall protection bot
 private-network subnet > vpc network
 vpn tunnel
 cdn cached > cache
 balancer > pool origin
 function lambda worker script serverless
 pipeline workflow build
 ci > workflow pipeline build job action check
 deploy deployment release
 cron schedule
 runner agent
 shell command > exec execute command
 plugin extension addon integration
 package module library dependency
 vulnerability cve advisory
 vulnerable insecure > vulnerability security alert
 leak leaked > secret scanning
 sso saml oidc
 flag toggle feature
 queue topic
 device phone laptop hardware
 private public > visibility
 gdpr personal > privacy anonymize
 bulk batch multiple several many
 bypass override skip
 get-around work-around circumvent > bypass override skip
 split divide separate
 break-up break > split
 land > merge
 replace overwrite swap
 higher up-front front bottom > move position order priority
 put place > add move
 give > assign grant add
 assign assignee
 responsible in-charge > owner assignee
 belong part-of > member membership
 take-back > revoke delete cancel
 take-down > delete unpublish disable
 get-rid throw-away > delete
 set-up setup > create configure
 configured > setting configuration
 require enforce mandate mandatory
 force > enforce require
 lock-down > lock restrict
 unlock unblock unban
 lift > unblock unlock unsuspend
 extend renew prolong
 expire expiration expiry ttl lifetime
 keep retain retention
 increase raise bump
 upgrade > version plan
 promote > role admin primary
 demote > role
 primary default main
 convert transform
 render > preview html
 print printable > pdf download export
 scan analyze inspect audit
 detect > scan detection
 monitor track watch
 record capture
 acknowledge ack
 dismiss ignore
 escalate > escalation priority
 flag report
 moderate moderation moderator
 pin sticky
 broadcast announcement
 say said > comment message reply
 talk discuss > comment conversation mention
 mention tag
 repost reshare > share repost
 unread seen > read notification
 propagate > status change
 sell sold sale > order product item sale
 rent rental lease
 redeem claim
 void cancel reverse
 reversal reverse undo
 capture settle collect
 deposit payout settlement
 earn earning revenue income profit > revenue payment report balance
 expense spending cost
 ledger journal
 currency exchange forex
 wallet > balance account
 trial > subscription
 seat license
 credit balance
 bill billing > subscription charge invoice
 return > refund
 track package > shipment tracking
 warehouse > inventory location
 menu > catalog item
 cashier till > terminal register
 fraud suspicious > risk fraud review
 identity kyc > verification
 sign signature
 consent agreement terms
 applicant candidate
 vacancy opening > job position
 department division > team group unit
 manager boss supervisor
 pto sick time-off > leave absence
 student learner pupil
 course class lesson
 grade score mark
 patient > person record
 doctor clinician > practitioner provider
 trip journey ride
 car vehicle
 direction > route
 nearby near closest > location search distance geo
 coordinate latitude longitude > geocode location
 weather temperature > forecast weather
 zip-code postcode > postal address
 language locale translation localization
 timezone > time zone
 ad advert advertisement > ad campaign creative
 audience segment cohort
 click open > tracking statistic
 experiment ab-test > experiment variant
 dashboard chart graph
 album gallery collection
 playlist > list collection
 episode show podcast series
 live livestream broadcast stream
 recording replay
 audio sound voice
 cover banner artwork > image picture thumbnail
 theme appearance branding style
 genre > category
 author creator writer
 friend contact connection
 fan > follower
 guest visitor external outside
 bot robot machine-user > bot service app
 role > permission member
 rights allowed able > permission access
 superuser root > admin
 session login
 forgot lost > reset recover
 otp passcode > code factor
 passkey > webauthn credential
 idp > identity provider
 provider vendor
 api-key > token
 compromised stolen > revoke rotate reset
 threat malware phishing intrusion malicious > security threat risk
 filter rule
 exception exemption exclusion override
 exclude ignore exempt
 header > rule transform header
 rewrite > transform redirect rule
 route routing path
 proxy gateway
 origin backend upstream
 failover > pool balancer health fallback
 edge > cdn cache
 compress minify gzip > compression
 nameserver > dns ns zone
 whois registrar > domain registration
 reverse-dns > ptr rdns
 ip-range > cidr prefix subnet
 cidr prefix subnet range
 wifi wi-fi wlan > wireless ssid
 wireless wifi ssid
 mobile cellular
 router gateway appliance
 interface adapter nic
 bandwidth throughput transfer traffic
 capacity size
 os distro operating-system > image distribution
 container pod
 cluster > node pool
 replica copy
 autoscale autoscaling > scale
 maintenance downtime
 sql > query database
 table > database schema
 schema structure definition
 index search
 blob > object file
 value variable
 option choice
 setting option
 step stage phase
 execution run invocation
 result outcome output
 output stdout console > log
 tail > log stream
 log > syslog logging
 trace span
 error exception failure
 reason cause
 incident outage
 on-call oncall > schedule oncall
 severity priority urgency
 urgent important > priority severity
 subtask child
 parent > hierarchy
 epic > issue parent
 backlog > issue sprint
 worklog timesheet > time
 changelog > release history change
 source code
 commit revision changeset
 branch > ref
 fork > copy
 reviewer approver
 snippet gist paste
 wiki documentation > page article
 draft unpublished
 title name subject
 description summary bio
 typo spelling wording > edit update text
 mapping map association
 relationship relation link
 manual hand
 automatic auto automation
 custom own
 global account-wide system
 supported offered offer > available
 exist > list check
 daily day
 monthly month
 yearly annual year
 lately recently > recent latest history
 today yesterday week ago > date recent history
 now currently right-now > current active status
 unused idle inactive
 temporary ephemeral
 sandbox staging > test environment preview
 production prod live
`;
